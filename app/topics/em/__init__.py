"""Expectation-maximization."""

from ..base import Topic
from .exercises.em_steps import EStepExercise, MStepExercise
from .figures.em import EmFigure

TOPIC = Topic(blocks=[EStepExercise, MStepExercise, EmFigure])
