"""Exercises on the words of a small code: syndromes, peeling and stopping sets."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import combinations
from random import Random
from typing import Annotated, Literal, override

from pydantic import Field

from ....common.errors import InputError, TooLargeError
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.answer_keys.selections import (
    ChoiceKey,
    ChoiceOption,
    SelectableItem,
    SelectionMistake,
    SubsetKey,
)
from ....exercises.base import Exercise, Hint, Problem, ProblemInputs, ProblemParameters
from ....exercises.context import EvaluationContext
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_symbol, format_vector
from ....markup.settings import Name
from ....models.code import CodeModel
from ....telecom.codes import ParityCode
from ....telecom.peeling import find_solvable_checks, iter_stopping_sets, peel
from ..code_text import format_bit_list, format_parity_check_matrix, get_bit_names, parse_binary_word

MAX_BITS = 12
MAX_DRAWS = 200
DISTRACTOR_COUNT = 3

BitCount = Annotated[int, Field(ge=1, le=MAX_BITS)]


class CodeExercise(Exercise):
    """An exercise on a parity-check code that is small enough to work by hand."""

    model: Name
    """A model of `kind: code`, with 12 bits and 12 checks at most."""

    @override
    def iter_model_names(self) -> Iterator[str]:
        yield from super().iter_model_names()
        yield self.model

    def get_code(self, context: EvaluationContext) -> ParityCode:
        """Return the model's code, or raise `TooLargeError` if it exceeds `MAX_BITS`."""
        code = CodeModel.require(context.get_model(self.model, "model")).code
        if max(code.n, len(code.checks)) > MAX_BITS:
            message = f"An exercise takes up to {MAX_BITS} bits and {MAX_BITS} checks. Choose a smaller code."
            raise TooLargeError(message, code="code-too-large", key_path=("model",))
        return code


class SyndromeExercise(CodeExercise):
    """The student computes the syndrome of a word."""

    type: Literal["syndrome"] = "syndrome"
    word: str | None = Field(None, max_length=4 * MAX_BITS)
    """The received word, as 0110111. Without it, one is drawn for each learner."""

    @property
    @override
    def is_randomized(self) -> bool:
        return super().is_randomized or self.word is None

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        word = "".join(rng.choices("01", k=self.get_code(context).n)) if self.word is None else self.word
        return ProblemParameters(values=super().draw_parameters(context, rng).values, focus=(word,))

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        code = self.get_code(context)
        word = parse_binary_word(parameters.focus[0], code)
        expected = code.compute_syndrome(word).tolist()
        counts = [sum(word[bit] for bit in check) for check in code.checks]
        sums = [
            f"$s_{{{k}}} = " + (r" \oplus ".join(str(word[bit]) for bit in check) or "0")
            for k, check in enumerate(code.checks, 1)
        ]
        return Problem(
            prompt=(
                f"{format_parity_check_matrix(code)}\n\n"
                f"Compute the syndrome of the word $r = {format_vector(word)}$."
            ),
            answer_key=NumbersKey(
                right=tuple(expected),
                tolerance=Tolerance(amount=0, relative=False),
                mistakes=tuple(
                    mistake
                    for mistake in _build_syndrome_mistakes(expected, counts)
                    if self.is_randomized or list(mistake.values) != expected
                ),
                labels=tuple(f"s_{{{k + 1}}}" for k in range(len(expected))),
                spoken=tuple(f"Sum of check {k + 1}" for k in range(len(expected))),
            ),
            hints=(
                Hint("The idea", "Each row of $H$ picks out some bits of $r$. Add them modulo 2."),
                Hint("With the numbers in", "\n\n".join(f"{line}$" for line in sums)),
            ),
            solution="\n\n".join(f"{line} = {value}$" for line, value in zip(sums, expected, strict=True)),
        )


def _build_syndrome_mistakes(syndrome: list[int], counts: list[int]) -> tuple[NumericMistake, ...]:
    """Build the mistakes. `counts` has the number of ones in each check."""
    return (
        build_numeric_mistake(
            "did-not-reduce-modulo-2",
            counts,
            "You counted the ones. Keep only whether each count is odd.",
        ),
        build_numeric_mistake(
            "marked-the-checks-that-hold",
            [1 - value for value in syndrome],
            "You wrote 1 for each check that holds. An even number of ones adds to 0, so 1 marks a failure.",
        ),
        build_numeric_mistake(
            "took-or-for-exclusive-or",
            [min(count, 1) for count in counts],
            r"You wrote 1 wherever a check has any ones. They cancel in pairs: $1 \oplus 1 = 0$.",
        ),
    )


class PeelingExercise(CodeExercise):
    """The student picks the erased bits that peeling recovers."""

    type: Literal["peeling"] = "peeling"
    erased: list[BitCount] | None = Field(None, min_length=1)
    """The erased bits, numbered from 1. Without it, they are drawn for each learner."""
    erasures: BitCount = 4
    """How many erased bits to draw."""

    @property
    @override
    def is_randomized(self) -> bool:
        return super().is_randomized or not self.erased

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        code = self.get_code(context)
        if max(self.erased or [self.erasures]) > code.n:
            key = "erased" if self.erased else "erasures"
            raise InputError(
                f"This code has only {code.n} bits. Use a smaller number.",
                code="bit-out-of-range",
                key_path=(key,),
            )

        patterns = (rng.sample(range(code.n), self.erasures) for _ in range(MAX_DRAWS))
        bits = (
            {bit - 1 for bit in self.erased}
            if self.erased
            else max(patterns, key=partial(_score_erasure_pattern, code))
        )
        return ProblemParameters(
            values=super().draw_parameters(context, rng).values, focus=tuple(map(str, sorted(bits)))
        )

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        code = self.get_code(context)
        erased = [int(bit) for bit in parameters.focus]
        steps, remaining = peel(code, erased)
        if not steps:
            key = "erased" if self.erased else "erasures"
            raise InputError(
                "Peeling recovers none of these, so there is nothing to pick. Erase fewer.",
                code="no-recoverable-bits",
                key_path=(key,),
            )
        expected = get_bit_names(bit for _, bit in steps)
        step_descriptions = [f"$c_{{{check + 1}}}$ gives {format_bit_list([bit])}" for check, bit in steps]
        conclusion = (
            f"No check has exactly one of {format_bit_list(remaining)}, so they stay erased."
            if remaining
            else "None is left."
        )
        return Problem(
            prompt=f"The channel has erased {format_bit_list(erased)}. Pick every bit that peeling recovers.",
            answer_key=SubsetKey(
                items=tuple(
                    SelectableItem(key=name, text=f"${format_symbol(name)}$", plain=name)
                    for name in get_bit_names(erased)
                ),
                accepted=(expected,),
                mistakes=tuple(
                    mistake
                    for mistake in _generate_peeling_mistakes(code, erased, remaining)
                    if mistake.keys != expected
                ),
            ),
            hints=(
                Hint(
                    "The idea",
                    "Count the erased bits in each check. Use a check that has exactly one, and count again.",
                ),
                Hint("The first step", f"{step_descriptions[0]}."),
            ),
            solution=f"{'; then '.join(step_descriptions)}. {conclusion}",
            inputs=ProblemInputs(
                context.get_model(self.model), target_highlights=GraphHighlights(get_bit_names(erased))
            ),
            note="The erased bits are outlined.",
        )


def _score_erasure_pattern(code: ParityCode, bits: list[int]) -> int:
    """Score higher if one recovered bit enables another, and if some bits stay erased."""
    steps, remaining = peel(code, bits)
    if not steps:
        return 0
    needs_second_pass = len(steps) > len(set(find_solvable_checks(code, bits).values()))
    return 1 + bool(remaining) + needs_second_pass


def _generate_peeling_mistakes(
    code: ParityCode, erased: list[int], remaining: Collection[int]
) -> Iterator[SelectionMistake]:
    mistakes = {
        "stopped-after-one-pass": (
            set(find_solvable_checks(code, erased).values()),
            "Those can be found at once. "
            "But a recovered bit is known from then on, so look at its other checks again.",
        ),
        "solved-a-check-with-two-erasures": (
            erased,
            "Not all of them. A check with two erased bits gives only their sum, and peeling cannot use it.",
        ),
        "picked-the-stopping-set": (
            remaining,
            "Those are the bits that stay erased. Pick the ones that are found.",
        ),
    }
    for mistake_id, (bits, feedback) in mistakes.items():
        if bits:
            yield SelectionMistake(id=mistake_id, keys=get_bit_names(bits), feedback=feedback)


class StoppingSetExercise(CodeExercise):
    """The student finds the stopping set among some sets of bits."""

    type: Literal["stopping-set"] = "stopping-set"
    size: BitCount = 3
    """The number of bits in each set."""

    @property
    @override
    def is_randomized(self) -> bool:
        return True

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        code = self.get_code(context)
        stopping_sets = list(iter_stopping_sets(code, self.size))
        other_sets = [
            bits for bits in combinations(range(code.n), self.size) if find_solvable_checks(code, bits)
        ]
        if not stopping_sets or not other_sets:
            quantifier = "Every" if stopping_sets else "No"
            raise InputError(
                f"{quantifier} set of {self.size} bits is a stopping set. Choose another size.",
                code="unsuitable-set-size",
                key_path=("size",),
            )
        rng.shuffle(other_sets)
        # The best distractors have the fewest checks that rule them out.
        other_sets.sort(key=lambda bits: len(find_solvable_checks(code, bits)))
        sets = sorted([rng.choice(stopping_sets), *other_sets[:DISTRACTOR_COUNT]])
        return ProblemParameters(
            values=super().draw_parameters(context, rng).values,
            focus=tuple(" ".join(map(str, bits)) for bits in sets),
        )

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        code = self.get_code(context)
        options = tuple(
            _build_set_option(code, [int(bit) for bit in text.split()]) for text in parameters.focus
        )
        return Problem(
            prompt="Which of these is a stopping set?",
            answer_key=ChoiceKey(items=options),
            hints=(
                Hint(
                    "The idea",
                    "For each set, count its bits in every check. A count of exactly 1 rules it out.",
                ),
            ),
            solution="\n\n".join(f"{option.text}: {option.feedback}" for option in options),
            inputs=ProblemInputs(context.get_model(self.model)),
        )


def _build_set_option(code: ParityCode, bits: list[int]) -> ChoiceOption:
    names = get_bit_names(bits)
    key = " ".join(names)
    text = rf"$\{{{', '.join(map(format_symbol, names))}\}}$"
    for check, bit in find_solvable_checks(code, bits).items():
        feedback = (
            f"$c_{{{check + 1}}}$ has only {format_bit_list([bit])} from this set, "
            "so it would recover that bit."
        )
        highlights = GraphHighlights((f"c{check + 1}", f"x{bit + 1}"))
        return ChoiceOption(
            key=key, text=text, mistake="missed-a-check-with-one-erasure", feedback=feedback, marks=highlights
        )
    counts = [len({*bits} & {*check}) for check in code.checks]
    feedback = f"The checks have ${format_vector(counts)}$ bits of this set, and none has exactly one."
    return ChoiceOption(key=key, text=text, correct=True, feedback=feedback)
