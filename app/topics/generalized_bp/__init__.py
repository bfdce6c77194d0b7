"""Region graphs and generalized belief propagation."""

from ..base import Topic
from .exercises.regions import CountingNumbersExercise, RegionValidityExercise
from .figures.regions import RegionBuilderFigure
from .figures.spin_glass import SpinGlassFigure
from .quantities import QUANTITIES

TOPIC = Topic(
    blocks=[CountingNumbersExercise, RegionValidityExercise, RegionBuilderFigure, SpinGlassFigure],
    quantities=QUANTITIES,
)
