"""Gibbs and Bethe free energies."""

from ..base import Topic
from .exercises.free_energy import (
    BetheEntropyExercise,
    BetheFreeEnergyExercise,
    EntropyExercise,
    GibbsFreeEnergyExercise,
)
from .figures.bethe_curve import BetheCurveFigure
from .figures.free_energy import FreeEnergyFigure
from .quantities import QUANTITIES

TOPIC = Topic(
    blocks=[
        EntropyExercise,
        GibbsFreeEnergyExercise,
        BetheEntropyExercise,
        BetheFreeEnergyExercise,
        BetheCurveFigure,
        FreeEnergyFigure,
    ],
    quantities=QUANTITIES,
)
