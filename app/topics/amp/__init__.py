"""Approximate message passing."""

from ..base import Topic
from .exercises.amp import AmpResidualExercise, SoftThresholdExercise
from .figures.amp import AmpFigure

TOPIC = Topic(blocks=[SoftThresholdExercise, AmpResidualExercise, AmpFigure])
