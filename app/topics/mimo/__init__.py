"""MIMO detection."""

from ...models.links.mimo import MimoLinkSettings
from ..base import Topic
from .exercises.linear_estimate import LinearEstimateExercise
from .exercises.soft_demap import SoftDemapExercise
from .figures.constellation import ConstellationFigure

TOPIC = Topic(
    links=[MimoLinkSettings], blocks=[LinearEstimateExercise, SoftDemapExercise, ConstellationFigure]
)
