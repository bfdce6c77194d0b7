"""ISI channels and equalization."""

from ...models.isi import IsiModelSettings
from ...models.links.isi import IsiLinkSettings
from ..base import Topic
from .exercises.branch_metric import IsiMetricExercise

TOPIC = Topic(models=[IsiModelSettings], links=[IsiLinkSettings], blocks=[IsiMetricExercise])
