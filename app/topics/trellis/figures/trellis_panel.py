"""The drawing of a trellis, with a row for each state and a column for each time, and its overlay."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ....figures.graph_panel import (
    PIXELS_PER_UNIT,
    GraphEdge,
    GraphNode,
    GraphPanel,
    OverlayPanel,
    estimate_label_width,
)
from ....markup import notation
from ..decoded import DecodedTrellis, count_displayed_states

TIME_SPACING_PIXELS = 156
STATE_SPACING_PIXELS = 56
OBSERVATION_SPACING_PIXELS = 42  # between the received values of one step
OBSERVATION_ROW_OFFSET_PIXELS = 50  # above the first state
DECISION_ROW_OFFSET_PIXELS = 38  # below the last state
ROW_HEADER_OFFSET_PIXELS = 36  # left of time 0


def format_state_node_name(decoded: DecodedTrellis, t: int, state: int) -> str:
    """Return the name of the node for `state` at time `t`."""
    return f"{decoded.trellis.states[state]} at time {t}"


def get_branch_node_names(decoded: DecodedTrellis, t: int, branch: int) -> tuple[str, str]:
    """Return the names of the source and target nodes of `branch` in step `t`."""
    source, target = decoded.get_branch_endpoints(branch)
    return format_state_node_name(decoded, t - 1, source), format_state_node_name(decoded, t, target)


def build_trellis_panel(decoded: DecodedTrellis) -> GraphPanel:
    """Draw the trellis, with each step's received values above it and a caption for its decision below."""
    trellis = decoded.trellis
    row_count = count_displayed_states(trellis)
    row_spacing = STATE_SPACING_PIXELS * (1.5 if row_count < 4 else 1)
    labels = [decoded.settings.format_received_value(value) for value in decoded.received_values]
    values_per_step = len(labels) // decoded.step_count
    value_spacing = max(OBSERVATION_SPACING_PIXELS, max(map(estimate_label_width, labels)) + 22)
    step_width = max(TIME_SPACING_PIXELS, values_per_step * value_spacing + 16)
    # A hidden Markov model's observations and decisions belong to states, and a code's to branches.
    column_offset = 1 if decoded.is_hidden_markov else 0.5

    positions: dict[GraphNode, complex] = {}  # in pixels
    for index, label in enumerate(labels):
        step_index, index_in_step = divmod(index, values_per_step)
        x = (step_index + column_offset) * step_width
        x += (index_in_step - (values_per_step - 1) / 2) * value_spacing
        node = GraphNode(
            f"reading {index + 1}", "region", label, action=("change", str(index)), action_label="Change"
        )
        positions[node] = complex(x, -OBSERVATION_ROW_OFFSET_PIXELS)
    for t, states in enumerate(decoded.reachable_states):
        for state in states:
            row = state if state < row_count else (row_count - 1) / 2  # center a hidden Markov model's start
            node = GraphNode(format_state_node_name(decoded, t, state), "state", "")
            positions[node] = complex(t * step_width, row * row_spacing)
    row_header_names = set()
    for state in range(row_count):
        node = GraphNode(f"row {trellis.states[state]}", "caption", decoded.format_state_name(state))
        x = -ROW_HEADER_OFFSET_PIXELS - estimate_label_width(node.label) / 2
        positions[node] = complex(x, state * row_spacing)
        row_header_names.add(node.name)
    decision_y = (row_count - 1) * row_spacing + DECISION_ROW_OFFSET_PIXELS
    for t in range(1, decoded.step_count + 1):
        node = GraphNode(f"step {t}", "caption", "")
        positions[node] = complex((t - 1 + column_offset) * step_width, decision_y)
    return GraphPanel(
        list(positions),
        _build_branch_edges(decoded),
        {node.name: position / PIXELS_PER_UNIT for node, position in positions.items()},
        f"Trellis with {row_count} states and {decoded.step_count} steps",
        min_scale=0.8,
        row_headers=frozenset(row_header_names),
    )


def _build_branch_edges(decoded: DecodedTrellis) -> list[GraphEdge]:
    edges = []
    for t in range(1, decoded.step_count + 1):
        for branch in decoded.list_active_branches(t):
            is_dashed = not decoded.is_hidden_markov and decoded.trellis.inputs[branch] != 0
            edges.append(
                GraphEdge(*get_branch_node_names(decoded, t, branch), "dashed" if is_dashed else "plain")
            )
    return edges


class BranchAnnotation(NamedTuple):
    """The style of a branch, and the plain text on it."""

    style: str
    text: str


@dataclass
class TrellisOverlayBuilder:
    """Collects annotations. A state or a branch without one shows its own label, faintly."""

    decoded: DecodedTrellis
    node_styles: dict[str, str] = field(default_factory=dict)
    node_texts: dict[str, str] = field(default_factory=dict)
    branch_annotations: dict[tuple[str, str], BranchAnnotation] = field(default_factory=dict)

    def __post_init__(self) -> None:
        decoded = self.decoded
        for t, states in enumerate(decoded.reachable_states):
            for state in states:
                self.annotate_state(t, state, "blank", decoded.trellis.states[state])
        for t in range(1, decoded.step_count + 1):
            self.node_styles[f"step {t}"] = "blank"
            self.node_texts[f"step {t}"] = f"t = {t}" if t <= decoded.decision_count else "tail"
            for branch in decoded.list_active_branches(t):
                label = decoded.settings.format_branch_label(decoded.trellis, branch)
                self.annotate_branch(t, branch, "blank", label)

    def format_value(self, metric: float) -> str:
        """Return the display value of `metric` as plain text, to three significant digits."""
        value = self.decoded.to_display_value(metric)
        if self.decoded.settings.uses_log_metrics:  # a logarithm's precision is absolute, not relative
            value = round(value, 3)
        return notation.format_plain_number(value, 3).replace("-", "−")

    def format_branch_metric(self, metric: float) -> str:
        """Format `metric`, with a plus sign on a positive logarithm so the line is not read as a minus."""
        needs_plus_sign = self.decoded.settings.uses_log_metrics and self.decoded.to_display_value(metric) > 0
        return f"+{self.format_value(metric)}" if needs_plus_sign else self.format_value(metric)

    def annotate_state(self, t: int, state: int, style: str, text: str | None = None) -> None:
        """Set the style of a state's node, and its text unless `text` is None."""
        name = format_state_node_name(self.decoded, t, state)
        self.node_styles[name] = style
        if text is not None:
            self.node_texts[name] = text

    def annotate_branch(self, t: int, branch: int, style: str, text: str = "") -> None:
        """Set the style and the text of a branch in step `t`."""
        self.branch_annotations[get_branch_node_names(self.decoded, t, branch)] = BranchAnnotation(
            style, text
        )

    def annotate_decision(self, t: int, text: str) -> None:
        """Set the caption under step `t`."""
        self.node_styles[f"step {t}"] = ""
        self.node_texts[f"step {t}"] = text

    def build_overlay(self, t: int) -> OverlayPanel:
        """Build the overlay, scrolled to step `t`, or to the start state if `t` is 0."""
        lines = [(*endpoints, *annotation) for endpoints, annotation in self.branch_annotations.items()]
        start_node = format_state_node_name(self.decoded, 0, self.decoded.trellis.start_state)
        return OverlayPanel(
            self.node_styles, texts=self.node_texts, lines=lines, follow=f"step {t}" if t else start_node
        )
