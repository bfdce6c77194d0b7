"""The topics that lessons can use. Each is a package that defines `TOPIC`."""

from functools import cache
from importlib import import_module

from .base import register_topic

TOPIC_NAMES = (
    "general",
    "factor_graphs",
    "sum_product",
    "max_product",
    "elimination",
    "loopy_bp",
    "free_energy",
    "generalized_bp",
    "ldpc",
    "density_evolution",
    "trellis",
    "isi",
    "turbo",
    "gaussian",
    "kalman",
    "mimo",
    "amp",
    "em",
    "simulation",
)


@cache
def register_topics() -> None:
    """Import and register every topic. Calls after the first do nothing."""
    for name in TOPIC_NAMES:
        register_topic(import_module(f"{__name__}.{name}").TOPIC)
