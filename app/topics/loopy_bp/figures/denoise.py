"""The figure that denoises a binary image with a Markov random field on a grid."""

from typing import Annotated, Literal, override

import numpy as np
from pydantic import Field, field_validator

from ....common.errors import InputError
from ....engine.flooding.denoising import BinaryImage, build_image_field, denoise_image, flip_random_pixels
from ....engine.graphs.discrete import Factor
from ....exercises.context import EvaluationContext
from ....figures import exported_models
from ....figures.base import ExportedModel, Figure, Scene, State
from ....figures.grid import GridCell, GridPanel
from ....figures.panels import Button, NotePanel, Slider
from ....models.serialization import YamlData

MAX_IMAGE_ROWS, MAX_IMAGE_COLUMNS = 8, 16
MAX_FLIP_PROBABILITY, MAX_COUPLING, SEED_COUNT = 0.5, 2.0, 10**6
CELL_SIZE_PIXELS = 15
FOREGROUND_INTENSITY = 0.55  # of a 1 pixel; light enough for an outline to be visible

FlipProbability = Annotated[float, Field(ge=0, le=MAX_FLIP_PROBABILITY)]
Coupling = Annotated[float, Field(ge=0, le=MAX_COUPLING)]
Seed = Annotated[int, Field(ge=0, lt=SEED_COUNT)]

DEFAULT_IMAGE = """
............
.XXXX.......
.XXXX.......
.XXXX...XXXX
.XXXX...XXXX
.XXXX...XXXX
........XXXX
........XXXX
"""


class DenoiseState(State):
    """The flip probability, coupling and noise seed. None selects the author's setting."""

    noise: FlipProbability | None = None
    coupling: Coupling | None = None
    seed: Seed | None = None


class DenoiseFigure(Figure[DenoiseState]):
    """An image, a noisy copy, and what exact inference makes of it. The student sets noise and coupling."""

    type: Literal["denoise"] = "denoise"
    image: str = DEFAULT_IMAGE
    """The clean image, one row to a line, with X for 1 and a full stop for 0. At most 8 rows of 16."""
    noise: FlipProbability = 0.1
    """The probability that a pixel is flipped, at first."""
    coupling: Coupling = 0.5
    """J, at first. Two neighbours have the factor exp(J) if they agree, and exp(−J) if they differ."""
    seed: Seed = 0
    """Chooses the first noise."""

    @field_validator("image")
    @classmethod
    def _validate_image(cls, text: str) -> str:
        rows = text.split()
        if set("".join(rows)) - {"X", "."} or len(set(map(len, rows))) != 1:
            raise InputError(
                "Draw the image with X and . only, in rows of the same length.", code="invalid-image"
            )
        if len(rows) > MAX_IMAGE_ROWS or len(rows[0]) > MAX_IMAGE_COLUMNS:
            raise InputError(
                f"An image is limited to {MAX_IMAGE_ROWS} rows of {MAX_IMAGE_COLUMNS} pixels. Crop it.",
                code="image-too-large",
            )
        return text

    @override
    def build_scene(self, context: EvaluationContext, state: DenoiseState) -> Scene:
        settings = self.model_copy(update=state.model_dump(exclude_none=True))
        clean = self._clean_image
        noisy = flip_random_pixels(clean, settings.noise, settings.seed)
        posterior, restored = denoise_image(noisy, settings.noise, settings.coupling)
        flipped, errors = noisy != clean, restored != clean
        posterior_cells = [[GridCell(f"{p:.4f}", intensity=p) for p in row] for row in posterior.tolist()]
        summary = (
            f"Wrong pixels, out of {clean.size}: {flipped.sum()} in the noisy image, and {errors.sum()} once "
            f"restored. The field mended {(flipped & ~errors).sum()} and spoilt {(errors & ~flipped).sum()}."
        )
        return Scene(
            controls=[
                Slider(
                    r"Noise $\varepsilon$", ("set", "noise"), 0, MAX_FLIP_PROBABILITY, 0.01, settings.noise
                ),
                Slider("Coupling $J$", ("set", "coupling"), 0, MAX_COUPLING, 0.05, settings.coupling),
                Button("New noise", ("set", "seed", str((settings.seed + 1) % SEED_COUNT))),
            ],
            main_panels=[
                _build_image_panel("Original", clean, clean),
                _build_image_panel("Noisy", noisy, clean),
                GridPanel("Posterior", posterior_cells, "heat", ("0", "1"), CELL_SIZE_PIXELS),
                _build_image_panel("Restored", restored, clean),
            ],
            detail_panels=[NotePanel([summary])],
            help=(
                "A dashed outline marks a wrong pixel. "
                "The posterior is each pixel's exact probability of being 1."
            ),
        )

    @override
    def export_model(self, context: EvaluationContext, state: DenoiseState) -> ExportedModel:
        settings = self.model_copy(update=state.model_dump(exclude_none=True))
        noisy = flip_random_pixels(self._clean_image, settings.noise, settings.seed)
        graph = build_image_field(noisy, settings.noise, settings.coupling)
        observed_pixels = dict(zip(graph.variables, noisy.flat, strict=True))

        def dump_factor(factor: Factor) -> YamlData:
            if len(factor.scope) > 1:
                return {"table": [["exp(J)", "exp(-J)"], ["exp(-J)", "exp(J)"]]}
            return {
                "table": ["noise", "1 - noise"]
                if observed_pixels[factor.scope[0]]
                else ["1 - noise", "noise"]
            }

        model = exported_models.export_lattice_corner(graph, noisy.shape[1], [0, 1], dump_factor)
        rows, columns = (min(size, exported_models.MAX_EXPORTED_LATTICE_SIZE) for size in noisy.shape)
        remark = ""
        if rows * columns < noisy.size:
            remark = f"Only the top left {rows} by {columns} pixels of the noisy image."
        return ExportedModel({"constants": {"J": settings.coupling, "noise": settings.noise}} | model, remark)

    @property
    def _clean_image(self) -> BinaryImage:
        return np.array([[pixel == "X" for pixel in row] for row in self.image.split()])


def _build_image_panel(caption: str, image: BinaryImage, clean: BinaryImage) -> GridPanel:
    rows = [
        list(map(_build_pixel_cell, row, clean_row, strict=True))
        for row, clean_row in zip(image.tolist(), clean.tolist(), strict=True)
    ]
    return GridPanel(caption, rows, "heat", cell_size=CELL_SIZE_PIXELS)


def _build_pixel_cell(pixel: bool, clean_pixel: bool) -> GridCell:
    intensity = FOREGROUND_INTENSITY if pixel else 0.0
    if pixel == clean_pixel:
        return GridCell(f"{pixel:d}", intensity=intensity)
    return GridCell(f"{pixel:d}, wrong", intensity=intensity, style="wrong")
