"""Turbo codes, turbo equalization and EXIT charts."""

from ...models.links.turbo import TurboEqualizationLinkSettings, TurboLinkSettings
from ..base import Topic
from .exercises.extrinsic import ExtrinsicExercise
from .figures.exit_chart import ExitChartFigure

TOPIC = Topic(
    links=[TurboLinkSettings, TurboEqualizationLinkSettings], blocks=[ExtrinsicExercise, ExitChartFigure]
)
