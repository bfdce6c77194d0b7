"""Convolutional codes, hidden Markov models, Viterbi and BCJR."""

from ...models.links.convolutional import ConvolutionalLinkSettings
from ...models.trellis import ConvolutionalCodeSettings, HiddenMarkovSettings
from ..base import Topic
from .exercises.encode import EncodeExercise
from .exercises.path import BestPathExercise
from .exercises.step import AddCompareSelectExercise, BcjrStepExercise
from .figures.trellis import TrellisFigure

TOPIC = Topic(
    models=[ConvolutionalCodeSettings, HiddenMarkovSettings],
    links=[ConvolutionalLinkSettings],
    blocks=[EncodeExercise, BestPathExercise, AddCompareSelectExercise, BcjrStepExercise, TrellisFigure],
)
