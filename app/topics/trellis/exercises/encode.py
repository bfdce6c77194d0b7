"""An exercise in encoding a short message with a convolutional code."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from random import Random
from typing import Literal, Self, override

from pydantic import Field, model_validator

from ....common.errors import InputError
from ....exercises.answer_keys.codeword import CodewordKey
from ....exercises.answer_keys.selections import SelectionMistake
from ....exercises.base import Exercise, Hint, Problem, ProblemParameters
from ....exercises.context import EvaluationContext
from ....markup.settings import Name
from ....models.trellis import ConvolutionalCodeSettings
from ....telecom.trellis import Trellis
from .base import format_markdown_table

MAX_OUTPUTS = 4


class EncodeExercise(Exercise):
    """The student encodes a message, and its tail if the code has one."""

    type: Literal["encode"] = "encode"
    model: Name
    """A `convolutional` model, from `models`. Only its code is used."""
    message: Name | None = None
    """The bits to encode. By default, they are drawn for each learner."""
    length: int = Field(4, ge=2, le=12)
    """The number of bits in a drawn message."""

    @model_validator(mode="after")
    def _validate_message(self) -> Self:
        if self.message and not re.fullmatch("[01]{1,12}", self.message):
            raise InputError(
                f"`message` must be 1 to 12 bits with no spaces, such as 1101, got '{self.message}'.",
                code="invalid-message",
                key_path=("message",),
            )
        return self

    @property
    @override
    def is_randomized(self) -> bool:
        return super().is_randomized or not self.message

    @override
    def iter_model_names(self) -> Iterator[str]:
        yield from super().iter_model_names()
        yield self.model

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        message = self.message or f"{rng.randrange(1, 2**self.length):0{self.length}b}"
        return ProblemParameters(values=super().draw_parameters(context, rng).values, focus=(message,))

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        settings, (message,) = self._get_code_settings(context), parameters.focus
        trellis = settings.build_trellis()
        branches = trellis.trace_branches([int(bit) for bit in message]).tolist()
        codeword = _format_branch_outputs(trellis, branches)
        options = tuple("".join(bits) for bits in product("01", repeat=len(settings.generators)))
        header = ["$t$", "$u_t$", "State before", "$c_t$"]
        input_rows = [
            [str(t), str(trellis.inputs[branch]), trellis.states[trellis.sources[branch]]]
            for t, branch in enumerate(branches, 1)
        ]
        solution_rows = [[*row, output] for row, output in zip(input_rows, codeword, strict=True)]
        return Problem(
            prompt=_format_prompt(settings, trellis, message),
            answer_key=CodewordKey(
                states={f"c{t}": options for t in range(1, len(branches) + 1)},
                accepted=(codeword,),
                mistakes=tuple(
                    mistake for mistake in _iter_mistakes(trellis, branches) if mistake.keys != codeword
                ),
            ),
            hints=(
                Hint(
                    "The idea",
                    "Before each step, write down the state: what the register holds, newest bit first.",
                ),
                Hint(
                    "The rule",
                    r"$\oplus$ is addition modulo 2. "
                    r"After each step the new bit enters the register, and the oldest drops out.",
                ),
                Hint(
                    "With the numbers in", format_markdown_table(header, [[*row, "?"] for row in input_rows])
                ),
            ),
            solution=format_markdown_table(header, solution_rows),
        )

    def _get_code_settings(self, context: EvaluationContext) -> ConvolutionalCodeSettings:
        settings = context.get_model(self.model, "model").settings
        if not isinstance(settings, ConvolutionalCodeSettings):
            raise InputError(
                f"'{self.model}' is not a convolutional code. Name a `convolutional` model.",
                code="wrong-model-kind",
                key_path=("model",),
            )
        if len(settings.generators) > MAX_OUTPUTS:
            raise InputError(
                f"'{self.model}' has {len(settings.generators)} generators. "
                f"Name a `convolutional` model with at most {MAX_OUTPUTS} generators.",
                code="too-many-generators",
                key_path=("model",),
            )
        return settings


def _format_prompt(settings: ConvolutionalCodeSettings, trellis: Trellis, message: str) -> str:
    register_symbol = "w" if settings.recursive else "u"
    rules = [_format_generator_sum(generator, trellis, register_symbol) for generator in settings.generators]
    sentences = []
    if settings.recursive:
        sentences.append(f"The register holds $w$, chosen so that $u_t = {rules[0]}$.")
    outputs = ", then ".join(f"${rule}$" for rule in rules)
    sentences.append(f"At step $t$ an encoder sends the bits $c_t$, which are {outputs}.")
    sentences.append(f"Its register starts at zero. Encode the message ${message}$, from the left.")
    if trellis.tail_length:
        sentences.append(f"Then send the {trellis.tail_length}-step tail that empties the register.")
    return " ".join(sentences)


def _format_generator_sum(generator: str, trellis: Trellis, symbol: str) -> str:
    """Return LaTeX for the modulo-2 sum that the octal `generator` selects."""
    constraint_length = len(trellis.states[0]) + 1
    taps = f"{int(generator, 8):0{constraint_length}b}"
    times = [f"t-{delay}" if delay else "t" for delay, tap in enumerate(taps) if tap == "1"]
    return r" \oplus ".join(f"{symbol}_{{{time}}}" for time in times)


def _format_branch_outputs(trellis: Trellis, branches: Iterable[int]) -> tuple[str, ...]:
    """Return each branch's output as a bit string."""
    return tuple("".join(map(str, trellis.outputs[branch].tolist())) for branch in branches)


def _iter_mistakes(trellis: Trellis, branches: Sequence[int]) -> Iterator[SelectionMistake]:
    # Branch 2s + u leaves the state s on the input u.
    reversed_state_branches = [
        2 * int(trellis.states[branch // 2][::-1], 2) + branch % 2 for branch in branches
    ]
    yield SelectionMistake(
        id="swapped-the-outputs",
        keys=tuple(bits[::-1] for bits in _format_branch_outputs(trellis, branches)),
        feedback="Each step has the right bits in the wrong order. Write them in the order of the rules.",
    )
    yield SelectionMistake(
        id="forgot-the-register",
        keys=_format_branch_outputs(trellis, (branch % 2 for branch in branches)),
        feedback=(
            "You encoded every bit from an empty register. "
            "Each bit stays in it, and affects the next steps too."
        ),
    )
    yield SelectionMistake(
        id="reversed-the-register",
        keys=_format_branch_outputs(trellis, reversed_state_branches),
        feedback="You read the register backwards. The bit from step $t-1$ is the newest one in it.",
    )
