"""Error rates by Monte Carlo simulation."""

from ..base import Topic
from .figures.lab import LabFigure
from .quantities import QUANTITIES

TOPIC = Topic(blocks=[LabFigure], quantities=QUANTITIES)
