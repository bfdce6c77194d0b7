"""The cost of all the marginals of a chain by each method, against its length and its state count."""

from typing import Annotated, Literal, override

from pydantic import Field

from ....engine.bp import chain_cost
from ....exercises.context import EvaluationContext
from ....figures.base import ExportedModel, Figure, Scene, State
from ....figures.panels import NotePanel, Slider, TablePanel, TableRow
from ....figures.plot import Axis, PlotPanel, ReferenceLine, Series
from ....markup.notation import format_number

MAX_CHAIN_LENGTH = 100
MAX_STATE_COUNT = 64
MAX_EXPORTED_ENTRIES = 2**14  # in the playground, which runs inference on the chain
OPERATIONS_PER_SECOND = 10**9
MAX_PLOTTED_OPERATIONS = 10**12  # a higher limit would compress the two message-passing curves

_SECONDS_PER_YEAR = 365.25 * 86400
_SECONDS_BY_UNIT = {
    "ns": 1e-9,
    "µs": 1e-6,
    "ms": 1e-3,
    "s": 1,
    "min": 60,
    "h": 3600,
    "days": 86400,
    "years": _SECONDS_PER_YEAR,
}
_OPERATION_COUNTERS = {
    "Enumeration": chain_cost.count_enumeration_operations,
    "One at a time": chain_cost.count_repeated_pass_operations,
    "Cached": chain_cost.count_two_pass_operations,
}

ChainLength = Annotated[int, Field(ge=2, le=MAX_CHAIN_LENGTH)]
StateCount = Annotated[int, Field(ge=2, le=MAX_STATE_COUNT)]


class ChainCostState(State):
    """The student's changes. A setting that is None has the author's value."""

    length: ChainLength | None = None
    states: StateCount | None = None


class ChainCostFigure(Figure[ChainCostState]):
    """The operations that all the marginals of a chain take: enumerated, one at a time, and cached."""

    type: Literal["chain-cost"] = "chain-cost"
    length: ChainLength = 10
    """The number of variables, N, at which its slider starts: from 2 to 100."""
    states: StateCount = 2
    """The number of states of each variable, C, at which its slider starts: from 2 to 64."""

    @override
    def build_scene(self, context: EvaluationContext, state: ChainCostState) -> Scene:
        length, states = state.length or self.length, state.states or self.states
        counts = {name: count(length, states).total for name, count in _OPERATION_COUNTERS.items()}
        table = TablePanel(
            f"With $N = {length}$ and $C = {states}$",
            ["Method", "Operations", "Time"],
            [
                TableRow(
                    [name, _format_count(n), format_duration(n / OPERATIONS_PER_SECOND)],
                    n == min(counts.values()),
                )
                for name, n in counts.items()
            ],
        )
        return Scene(
            controls=[
                Slider("Variables $N$", ("set", "length"), 2, MAX_CHAIN_LENGTH, 1, length),
                Slider("States $C$", ("set", "states"), 2, MAX_STATE_COUNT, 1, states),
            ],
            main_panels=[_build_cost_plot(length, states), table],
            detail_panels=[NotePanel(_compare_operation_counts(*counts.values()))],
            help=(
                "An operation is one multiplication or addition. Times assume a billion operations a second."
            ),
        )

    @override
    def export_model(self, context: EvaluationContext, state: ChainCostState) -> ExportedModel:
        length, states = state.length or self.length, state.states or self.states
        size = min(length, 1 + MAX_EXPORTED_ENTRIES // states**2)
        remark = "The figure only counts, so this chain has random tables, and no factor on x1 alone"
        if size < length:
            remark += f", and it is cut from {length} variables to {size}"
        return ExportedModel(
            {"kind": "chain", "size": size, "states": list(range(states))},
            f"{remark}.",
        )


def _build_cost_plot(length: int, states: int) -> PlotPanel:
    lengths = range(2, MAX_CHAIN_LENGTH + 1)
    tints: tuple[int | Literal["accent"], ...] = (0, 1, "accent")
    return PlotPanel(
        "The cost of all the marginals",
        Axis(
            "Variables N",
            low=0,
            high=MAX_CHAIN_LENGTH,
            whole=True,
            marks=[ReferenceLine(length, f"N = {length}")],
        ),
        Axis(
            "Operations",
            log=True,
            low=1,
            high=MAX_PLOTTED_OPERATIONS,
            marks=[ReferenceLine(OPERATIONS_PER_SECOND, "one second")],
        ),
        [
            Series(name, lengths, [count(n, states).total for n in lengths], tint)
            for (name, count), tint in zip(_OPERATION_COUNTERS.items(), tints, strict=True)
        ],
    )


def _compare_operation_counts(
    enumeration_count: int, repeated_pass_count: int, two_pass_count: int
) -> list[str]:
    if enumeration_count <= two_pass_count:
        operations = _format_count(enumeration_count)
        return [f"On so short a chain, messages save nothing: enumeration takes {operations} operations."]
    duration = format_duration(two_pass_count / OPERATIONS_PER_SECOND)
    return [
        f"Cached messages take {_format_count(two_pass_count)} operations, or {duration}.",
        f"One at a time takes {_format_rounded_number(repeated_pass_count / two_pass_count)} times as long, "
        f"and enumeration {_format_rounded_number(enumeration_count / two_pass_count)} times.",
    ]


def _format_count(count: int) -> str:
    return f"{count:,}" if count < 10**7 else _format_rounded_number(count)


def _format_rounded_number(value: float) -> str:
    """Format `value` with three significant digits."""
    rounded = float(f"{value:.3g}")
    if rounded < 10**6:
        return f"{rounded:,g}"
    mantissa, exponent = f"{rounded:.2e}".split("e")
    return rf"${format_number(float(mantissa))} \times 10^{{{int(exponent)}}}$"


def format_duration(seconds: float) -> str:
    """Format `seconds` in the largest unit that does not exceed it.

    >>> [format_duration(seconds) for seconds in (1.2e-8, 0.5, 90, 7200, 1e9)]
    ['12 ns', '500 ms', '1.5 min', '2 h', '31.7 years']
    """
    unit = next((name for name, size in reversed(_SECONDS_BY_UNIT.items()) if seconds >= size), "ns")
    amount = _format_rounded_number(seconds / _SECONDS_BY_UNIT[unit])
    if amount == "1" and unit in ("days", "years"):
        unit = unit.removesuffix("s")
    return f"{amount} {unit}"
