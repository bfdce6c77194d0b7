"""Code ensembles and density evolution."""

from ...models.ensemble import EnsembleModelSettings
from ..base import Topic
from .exercises.evolution_step import EvolutionStepExercise
from .figures.density_evolution import DensityEvolutionFigure
from .figures.finite_length import FiniteLengthFigure
from .quantities import QUANTITIES

TOPIC = Topic(
    models=[EnsembleModelSettings],
    blocks=[EvolutionStepExercise, DensityEvolutionFigure, FiniteLengthFigure],
    quantities=QUANTITIES,
)
