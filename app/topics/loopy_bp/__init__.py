"""Belief propagation on graphs with cycles."""

from ..base import Topic
from .exercises.loopy_message import LoopyMessageExercise
from .figures.comparison import ComparisonFigure
from .figures.computation_tree import ComputationTreeFigure
from .figures.denoise import DenoiseFigure
from .figures.loop_lab import LoopLabFigure
from .quantities import QUANTITIES

TOPIC = Topic(
    blocks=[LoopyMessageExercise, ComparisonFigure, ComputationTreeFigure, DenoiseFigure, LoopLabFigure],
    quantities=QUANTITIES,
)
