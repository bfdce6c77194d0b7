"""The base of every block of a lesson."""

from typing import ClassVar

from ..common.registry import Registry
from .settings import Id, Settings


class Block(Settings):
    """One item of a lesson's `blocks`. A topic registers each subclass under its `type`."""

    subclasses_by_type: ClassVar[Registry[type[Block]]] = Registry()
    counter_label: ClassVar[str] = ""  # blocks with the same counter are numbered together: "Figure 2"

    type: str
    """What kind of block this is."""
    id: Id | None = None
    """A name for the block, unique in its lesson, so that links can lead to it."""
