"""The base class of exercises on a trellis and its received values."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal, override

from pydantic import Field

from ....exercises.base import Exercise, Problem, ProblemParameters
from ....exercises.context import EvaluationContext
from ....markup.settings import Name
from ..decoded import DecodedTrellis, get_trellis_settings


class TrellisExercise(Exercise):
    """An exercise on a trellis. Its stored `focus` is the target step, followed by the received values."""

    model: Name
    """The model, from `models`. It must be of a kind that has a trellis."""
    vary: list[Literal["readings"]] = Field(default_factory=list, max_length=1)
    """With `readings`, what was received is drawn afresh for each learner."""

    @property
    @override
    def is_randomized(self) -> bool:
        return super().is_randomized or bool(self.vary)

    @override
    def iter_model_names(self) -> Iterator[str]:
        yield from super().iter_model_names()
        yield self.model

    def list_target_steps(self, decoded: DecodedTrellis) -> Sequence[int]:
        """Return the steps that a problem may ask about. The first is used if nothing varies."""
        return [decoded.step_count]

    def build_target_problem(self, decoded: DecodedTrellis, t: int) -> Problem:
        """Build the problem for step `t`."""
        raise NotImplementedError

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        settings = get_trellis_settings(context, self.model)
        received_values = settings.draw_received_values(rng) if self.vary else settings.get_received_values()
        steps = self.list_target_steps(DecodedTrellis(settings, tuple(received_values)))
        t = rng.choice(steps) if self.vary else steps[0]
        focus = tuple(map(repr, (t, *map(float, received_values))))
        return ProblemParameters(values=super().draw_parameters(context, rng).values, focus=focus)

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        t, *received_values = parameters.focus
        settings = get_trellis_settings(context, self.model)
        return self.build_target_problem(DecodedTrellis(settings, tuple(map(float, received_values))), int(t))


def format_markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Return a Markdown table. The cells of `header` are Markdown, and those of `rows` are LaTeX."""
    lines = [_format_markdown_row(header), _format_markdown_row(["---"] * len(header))]
    for row in rows:
        lines.append(_format_markdown_row([f"${cell}$" if cell else "" for cell in row]))
    return "\n".join(lines)


def _format_markdown_row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
