"""Export a playground model as a lesson, as a UAI file, or as a drawing in SVG or TikZ."""

import cmath
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..common.errors import InputError, TooLargeError
from ..course.checking import DEFAULT_VARIANT_COUNT
from ..course.exercise_checks import check_exercise
from ..engine.graphs.discrete import Factor, FactorGraph
from ..exercises.context import compute_exact_inference
from ..exercises.graph_exercise import ModelExercise
from ..figures.base import Scene
from ..figures.graph_panel import (
    NODE_RADIUS_PIXELS,
    PIXELS_PER_UNIT,
    GraphLabel,
    GraphNode,
    GraphPanel,
    OverlayPanel,
    build_factor_graph_panel,
)
from ..formats.files import to_uai
from ..markup.notation import GREEK_LETTER_NAMES, convert_to_mathml
from ..models.serialization import YamlData, format_yaml
from .document import MODEL_NAME, ModelDocument
from .methods import InferenceMethod, get_applicable_methods
from .quiz import build_exercise_set, build_quiz_blocks, create_exercise

DEFAULT_LESSON_TITLE = "My model"

ARROW_OFFSET_PIXELS = 8  # from an edge to the arrow of its message
MAX_POINTS_PER_PIXEL = 0.6
MAX_PAGE_POINTS = 12_000  # TeX's largest dimension is about 16,384 points


def export_lesson_yaml(document: ModelDocument, method: InferenceMethod) -> str:
    """Return a lesson that passes `check`. Its `models` and `blocks` can also be pasted into another."""
    model = document.require_model()
    with suppress(TooLargeError):
        compute_exact_inference(model.graph)  # raises for impossible evidence, which `check` would reject
    blocks = [_choose_figure_block(document, method)]
    for block in build_quiz_blocks(document):
        if valid_block := _make_exercise_valid(document, block):
            blocks.append(valid_block)
    comments = {("models", MODEL_NAME, *key_path): lines for key_path, lines in document.comments.items()}
    return format_yaml(
        {"title": DEFAULT_LESSON_TITLE, "models": {MODEL_NAME: document.data}, "blocks": blocks}, comments
    )


def _choose_figure_block(document: ModelDocument, preferred_method: InferenceMethod) -> YamlData:
    """Return the block of the first method that runs to its last step, or else a plain graph."""
    for method in (preferred_method, *get_applicable_methods(document).values()):
        with suppress(InputError):
            scene = method.figure.build_scene(document.context, method.figure.parse_state(""))
            scene.build_frame(scene.step_count or 0)
            return method.block
    return {"type": "graph", "model": MODEL_NAME}


def _make_exercise_valid(document: ModelDocument, block: YamlData) -> YamlData | None:
    """Return `block` in a form that `check` accepts without warnings, or None if there is none.

    On symmetric tables some mistakes give the correct answer, so the block lists those under `overlook`.
    """
    exercise_set = build_exercise_set(document, MODEL_NAME, include_quiz=False)
    exercise = create_exercise(block)
    try:
        undetectable_ids: set[str] = set()
        for index in range(DEFAULT_VARIANT_COUNT):
            problem = exercise.generate_problem(document.context, f"check {index}")
            undetectable_ids.update(problem.answer_key.list_undetectable_mistakes())
        if undetectable_ids:
            if not isinstance(exercise, ModelExercise):
                return None
            block = block | {"overlook": sorted(undetectable_ids)}
            exercise = create_exercise(block)
        return None if any(check_exercise(exercise_set, exercise, DEFAULT_VARIANT_COUNT, set())) else block
    except InputError:
        return None


def export_uai(document: ModelDocument) -> str:
    """Return the model in UAI format. Observations become indicator factors, so it needs no evidence file."""
    document.require_model()
    graph = document.graph
    if not isinstance(graph, FactorGraph):
        raise InputError(
            "UAI holds tables only, and this model is Gaussian. Download its YAML.",
            code="discrete-model-required",
        )
    # A node's name cannot contain a newline, so these names are unique.
    indicators = {
        f"\n{name}": Factor([name], np.array(graph.variables[name]) == state)
        for name, state in graph.evidence.items()
    }
    return to_uai(FactorGraph(graph.variables, {**graph.factors, **indicators}))


class LineSegment(NamedTuple):
    """An edge or an arrow, in pixels."""

    start: complex
    end: complex
    style: str


class PositionedNode(NamedTuple):
    """A node and its geometry, in pixels."""

    node: GraphNode
    center: complex
    half_width: float
    is_focused: bool


class TextRun(NamedTuple):
    """A part of a label that is set in one style."""

    text: str
    is_italic: bool
    subscript_depth: int


class UnicodeFallback(NamedTuple):
    """What pdfLaTeX prints for a character that it does not support."""

    code_point: str  # hexadecimal
    latex: str


@dataclass(frozen=True)
class GraphDrawing:
    """A graph in pixels from its top left corner, for the SVG and TikZ templates."""

    panel: GraphPanel
    overlay: OverlayPanel

    @staticmethod
    def from_document(document: ModelDocument, scene: Scene | None, step: int) -> GraphDrawing:
        """Draw the graph of `scene` with its messages at `step`, or else the model's factor graph."""
        if scene:
            for panel in scene.main_panels:
                if isinstance(panel, GraphPanel) and all(node.shape != "state" for node in panel.nodes):
                    frame = scene.build_frame(scene.clamp_step(step))
                    overlays = (overlay for overlay in frame.panels if isinstance(overlay, OverlayPanel))
                    return GraphDrawing(panel, panel.overlay or next(overlays, OverlayPanel()))
        return GraphDrawing(build_factor_graph_panel(document.require_model().display_model), OverlayPanel())

    @property
    def points_per_pixel(self) -> float:
        """The scale of the TikZ drawing, in TeX points."""
        return min(MAX_POINTS_PER_PIXEL, MAX_PAGE_POINTS / max(self.panel.size))

    def get_node_center(self, name: str) -> complex:
        """Return the center of a node."""
        return PIXELS_PER_UNIT * self.panel.positions[name] - self.panel.bounding_box[0]

    @property
    def nodes(self) -> list[PositionedNode]:
        """The nodes with their geometry."""
        return [
            PositionedNode(
                node,
                center=self.get_node_center(node.name),
                half_width=self.panel.compute_half_width(node),
                is_focused=self.overlay.nodes.get(node.name) == "focus",
            )
            for node in self.panel.nodes
        ]

    @property
    def labels(self) -> list[tuple[GraphLabel, complex]]:
        """Each label and its center."""
        return [(label, label.center - self.panel.bounding_box[0]) for label in self.panel.labels]

    @property
    def edges(self) -> list[LineSegment]:
        """The edges that the overlay does not hide."""
        hidden_edges = set(self.overlay.hidden)
        return [
            self._build_segment(edge.source, edge.target, edge.style)
            for edge in self.panel.edges
            if (edge.source, edge.target) not in hidden_edges
        ]

    @property
    def arrows(self) -> list[LineSegment]:
        """The messages that have been sent, in the style "sent", "current" or "input"."""
        segments = []
        for arrow in self.overlay.arrows:
            is_drawn = {arrow.sender, arrow.recipient} <= self.panel.nodes_by_name.keys()
            if is_drawn and arrow.style not in ("ready", "waiting"):
                style = arrow.style if arrow.style in ("sent", "current") else "input"
                segments.append(
                    self._build_segment(arrow.sender, arrow.recipient, style, ARROW_OFFSET_PIXELS)
                )
        return segments

    def _build_segment(self, source: str, target: str, style: str, offset: float = 0) -> LineSegment:
        """Return the segment between two nodes' outlines, shifted sideways by `offset` pixels."""
        source_center, target_center = self.get_node_center(source), self.get_node_center(target)
        direction = cmath.rect(1, cmath.phase(target_center - source_center))
        source_inset = self._compute_outline_distance(source, direction) + offset / 2
        target_inset = self._compute_outline_distance(target, direction) + offset / 2
        shift = -1j * direction * offset
        return LineSegment(
            source_center + direction * source_inset + shift,
            target_center - direction * target_inset + shift,
            style,
        )

    def _compute_outline_distance(self, name: str, direction: complex) -> float:
        """Return the distance from a node's center to its outline, along the unit vector `direction`."""
        node = self.panel.nodes_by_name[name]
        if node.shape == "variable":
            return NODE_RADIUS_PIXELS
        half_width, half_height = self.panel.compute_half_width(node), NODE_RADIUS_PIXELS - 1
        return 1 / max(abs(direction.real) / half_width, abs(direction.imag) / half_height) - 1

    @cached_property
    def unicode_fallbacks(self) -> dict[str, UnicodeFallback]:
        """The fallback for each non-ASCII character in the labels."""
        characters = {character for label in self.panel.labels for character in label.latex}
        return {
            character: _build_unicode_fallback(character)
            for character in sorted(characters)
            if not character.isascii()
        }

    @staticmethod
    def split_text_runs(latex: str) -> list[TextRun]:
        """Split a LaTeX label into runs that SVG can set as plain text."""
        return list(_iter_text_runs(ElementTree.fromstring(str(convert_to_mathml(latex))), 0))


def _build_unicode_fallback(character: str) -> UnicodeFallback:
    code_point = f"{ord(character):04X}"
    unicode_name = unicodedata.name(character, "")
    letter = unicode_name.removeprefix("GREEK SMALL LETTER ").lower().replace("lamda", "lambda")
    if letter in GREEK_LETTER_NAMES:
        return UnicodeFallback(code_point, rf"\ensuremath{{\{letter}}}")
    return UnicodeFallback(code_point, rf"\mbox{{U+{code_point}}}")


def _iter_text_runs(element: ElementTree.Element, subscript_depth: int) -> Iterator[TextRun]:
    if element.text:
        text = " = " if element.tag == "mo" and element.text == "=" else element.text
        yield TextRun(text, element.tag == "mi" and len(text) == 1, subscript_depth)
    for index, child in enumerate(element):
        is_subscript = element.tag == "msub" and index == 1
        yield from _iter_text_runs(child, subscript_depth + 1 if is_subscript else subscript_depth)
