"""Variable elimination and junction trees."""

from ..base import Topic
from .exercises.elimination import CliquesExercise, EliminationOrderExercise, FillInExercise
from .exercises.summing_out import CliqueMessageExercise, NewFactorExercise
from .figures.elimination import EliminationFigure

TOPIC = Topic(
    blocks=[
        CliquesExercise,
        FillInExercise,
        EliminationOrderExercise,
        NewFactorExercise,
        CliqueMessageExercise,
        EliminationFigure,
    ]
)
