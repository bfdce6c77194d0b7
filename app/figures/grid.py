"""The grid panel, which shows a small image, a heat map, a matrix or a puzzle."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from .panels import Action, Panel


class GridCell(NamedTuple):
    """One cell of a grid.

    Attributes:
        aria_label: Everything that the cell's appearance conveys. It includes `text`, for voice control.
        text: The visible text.
        intensity: The shading, from 0 (or −1 on a signed scale) to 1.
        style: The CSS class.
        action: The action of a click on the cell.
        linked_node: The graph node that is highlighted with the cell.
    """

    aria_label: str
    text: str = ""
    intensity: float | None = None
    style: Literal["", "given", "focus", "near", "wrong", "small"] = ""
    action: Action | None = None
    linked_node: str = ""


@dataclass(frozen=True)
class GridPanel(Panel):
    """A rectangular grid of cells."""

    template: ClassVar[str] = "grid"

    caption: str
    rows: Sequence[Sequence[GridCell]]
    scale: Literal["ink", "heat", "signed"] = "ink"
    legend: tuple[str, str] | None = None  # the labels of the two ends of the color scale
    cell_size: int = 24  # the maximum width in pixels; a cell with an action needs at least 24
    block_size: int = 0  # the number of cells between thicker lines, or 0 for none
    row_labels: Sequence[str] = ()
    column_labels: Sequence[str] = ()
