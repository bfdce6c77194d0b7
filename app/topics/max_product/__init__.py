"""Max-product, traceback and constraint propagation."""

from ..base import Topic
from .exercises.best import BestConfigurationExercise
from .exercises.prune import PruneExercise
from .exercises.traceback import TracebackExercise
from .figures.sudoku import SudokuFigure
from .figures.traceback import TracebackFigure

TOPIC = Topic(
    blocks=[BestConfigurationExercise, PruneExercise, TracebackExercise, SudokuFigure, TracebackFigure]
)
