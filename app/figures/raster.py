"""The raster panel, which shows a binary image with too many pixels for a grid."""

from base64 import b64encode
from dataclasses import dataclass
from typing import ClassVar

from .panels import Panel

BACKGROUND_PIXEL, FOREGROUND_PIXEL, HIGHLIGHTED_PIXEL = range(3)


@dataclass(frozen=True)
class RasterPanel(Panel):
    """An image. `pixels` has one of the `*_PIXEL` constants for each pixel, in row-major order."""

    template: ClassVar[str] = "raster"

    caption: str
    aria_label: str
    width: int
    pixels: bytes
    note: str = ""

    @property
    def height(self) -> int:
        """The number of pixel rows."""
        return len(self.pixels) // self.width

    @property
    def pixels_base64(self) -> str:
        """The pixels in Base64, for the browser's renderer."""
        return b64encode(self.pixels).decode()
