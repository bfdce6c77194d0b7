"""Gaussian messages and linear models."""

from ...models.gaussian import GaussianModelSettings, LinearModelSettings
from ..base import Topic
from .exercises.messages import GaussianBeliefExercise, GaussianMessageExercise
from .figures.sparsity import SparsityFigure
from .quantities import QUANTITIES

TOPIC = Topic(
    models=[GaussianModelSettings, LinearModelSettings],
    blocks=[GaussianMessageExercise, GaussianBeliefExercise, SparsityFigure],
    quantities=QUANTITIES,
)
