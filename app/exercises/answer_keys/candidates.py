"""The answer key for a subset of each variable's candidate states."""

from typing import ClassVar, Literal

from pydantic import Field

from .selections import SelectableItem, SubsetKey


class CandidatesKey(SubsetKey):
    """A subset whose items are displayed in `rows`, which maps a variable and a state to an item."""

    template_name: ClassVar[str] = "candidates"

    kind: Literal["candidates"] = "candidates"  # type: ignore[assignment]
    rows: dict[str, dict[str, SelectableItem]] = Field(default_factory=dict, exclude=True)
