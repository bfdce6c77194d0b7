"""The sum-product algorithm on trees."""

from ...exercises.message import MessageExercise
from ...figures.stepper.figure import StepperFigure
from ..base import Topic
from .exercises.belief import BeliefExercise, MarginalExercise
from .exercises.schedule import ReadyMessageExercise, ScheduleExercise
from .figures.chain_cost import ChainCostFigure
from .figures.side_by_side import SideBySideFigure
from .quantities import QUANTITIES

TOPIC = Topic(
    blocks=[
        MessageExercise,
        StepperFigure,
        BeliefExercise,
        MarginalExercise,
        ReadyMessageExercise,
        ScheduleExercise,
        ChainCostFigure,
        SideBySideFigure,
    ],
    quantities=QUANTITIES,
)
