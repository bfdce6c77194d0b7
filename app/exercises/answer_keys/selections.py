"""Answer keys for selections: options, a subset, an order, or a state for each variable."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, Literal, override

from pydantic import Field

from ...markup.notation import format_state, format_symbol
from .base import (
    AnswerKey,
    GradingResult,
    GraphHighlights,
    Mistake,
    StoredData,
    UnreadableAnswerError,
    identify_mistake,
)


class SelectableItem(StoredData):
    """An item that a student can select. `text` is Markdown, and `plain` is its accessible name."""

    key: str
    text: str = Field("", exclude=True)
    plain: str = Field("", exclude=True)


class ChoiceOption(SelectableItem):
    """One option of a multiple-choice problem. `mistake` is the id recorded if it is chosen incorrectly."""

    correct: bool = False
    mistake: str | None = None
    feedback: str = Field("", exclude=True)
    marks: GraphHighlights = Field(GraphHighlights(), exclude=True)


class SelectionMistake(Mistake):
    """A mistake that selects the items in `keys`."""

    keys: tuple[str, ...]


def format_list(texts: Iterable[str]) -> str:
    """Join one or more `texts` as "a, b and c"."""
    *leading, last = texts
    return f"{', '.join(leading)} and {last}" if leading else last


def format_symbol_list(names: Iterable[str]) -> str:
    """Join the symbols of one or more nodes as "$a$, $b$ and $c$"."""
    return format_list(f"${format_symbol(name)}$" for name in names)


def parse_selected_keys(
    raw_answer: Sequence[str], items: Iterable[SelectableItem], empty_message: str
) -> list[str]:
    """Return the nonempty values of `raw_answer`.

    Raises:
        UnreadableAnswerError: Nothing is selected, or a value is not the key of one of `items`.
    """
    keys = [key for key in raw_answer if key]
    if not keys:
        raise UnreadableAnswerError(empty_message, code="empty-answer")
    if not set(keys) <= {item.key for item in items}:
        raise UnreadableAnswerError(
            "The options have changed since this page was loaded. Choose again.", code="stale-answer"
        )
    return keys


class ChoiceKey(AnswerKey):
    """Any one correct option or, if `several`, exactly the set of correct options."""

    template_name: ClassVar[str] = "choice"

    kind: Literal["choice"] = "choice"
    items: tuple[ChoiceOption, ...]
    several: bool = False

    @override
    def get_correct_answer(self) -> list[str]:
        correct_keys = [option.key for option in self.items if option.correct]
        return correct_keys if self.several else correct_keys[:1]

    @override
    def describe_answer(self, raw_answer: Sequence[str]) -> str:
        return " · ".join(option.text.strip() for option in self.items if option.key in raw_answer)

    @override
    def grade_answer(self, raw_answer: Sequence[str]) -> GradingResult:
        keys = parse_selected_keys(raw_answer, self.items, "Choose an answer first.")
        selected = [option for option in self.items if option.key in keys]
        if len(selected) > 1 and not self.several:
            raise UnreadableAnswerError("Choose just one answer.", code="too-many-selections")
        incorrect = [option for option in selected if not option.correct]
        is_incomplete = self.several and any(
            option.correct and option not in selected for option in self.items
        )
        if not incorrect and not is_incomplete:
            return GradingResult(True, feedback="\n\n".join(option.feedback for option in selected))

        paragraphs = [option.feedback for option in incorrect]
        if is_incomplete:
            opening = "Also," if incorrect else "What you chose is right, but"
            paragraphs.append(f"{opening} at least one right answer is missing.")
        return GradingResult(
            correct=False,
            mistake_id=incorrect[0].mistake if len(incorrect) == 1 else None,
            feedback="\n\n".join(paragraphs),
            incorrect_inputs=tuple(option.key for option in incorrect),
            highlights=incorrect[0].marks if incorrect else GraphHighlights(),
        )


class SubsetKey(AnswerKey):
    """A subset of `items` that equals one of the `accepted` sets.

    Attributes:
        otherwise: Feedback for an unrecognized answer, instead of a count of extra and missing items.
    """

    template_name: ClassVar[str] = "set"

    kind: Literal["set"] = "set"
    items: tuple[SelectableItem, ...]
    accepted: tuple[tuple[str, ...], ...]
    mistakes: tuple[SelectionMistake, ...] = ()
    otherwise: str = Field("", exclude=True)

    @override
    def get_correct_answer(self) -> list[str]:
        return list(self.accepted[0])

    @override
    def describe_answer(self, raw_answer: Sequence[str]) -> str:
        return format_list(item.text for item in self.items if item.key in raw_answer)

    @override
    def grade_answer(self, raw_answer: Sequence[str]) -> GradingResult:
        selected = set(parse_selected_keys(raw_answer, self.items, "Pick at least one first."))
        nearest = min(map(set, self.accepted), key=lambda keys: len(keys ^ selected))
        if selected == nearest:
            return GradingResult(True)

        extra_items = [item for item in self.items if item.key in selected - nearest]
        extra_keys = tuple(item.key for item in extra_items)
        matching = [mistake for mistake in self.mistakes if set(mistake.keys) == selected]
        if mistake := identify_mistake(matching):
            return mistake.build_grading_result(extra_keys)
        feedback = self.otherwise or _describe_set_difference(extra_items, len(nearest - selected))
        return GradingResult(False, None, feedback, extra_keys, GraphHighlights(nodes=extra_keys))


def _describe_set_difference(extra_items: Sequence[SelectableItem], missing_count: int) -> str:
    sentences = []
    if extra_items:
        verb = "do" if len(extra_items) > 1 else "does"
        sentences.append(f"{format_list(item.text for item in extra_items)} {verb} not belong.")
    if missing_count:
        verb = "are" if missing_count > 1 else "is"
        sentences.append(f"{missing_count} more {verb} still to be picked.")
    return " ".join(sentences)


class OrderingItem(SelectableItem):
    """A message in a schedule. `needs` has its prerequisites' keys; `wanted` is False for a distractor."""

    needs: tuple[str, ...] = ()
    wanted: bool = True
    marks: GraphHighlights = Field(GraphHighlights(), exclude=True)


class OrderingKey(AnswerKey):
    """A topological order of the items that are not distractors. `example` is one such order."""

    template_name: ClassVar[str] = "sequence"

    kind: Literal["sequence"] = "sequence"
    items: tuple[OrderingItem, ...]
    example: tuple[str, ...]

    @property
    def answer_length(self) -> int:
        """The number of positions in the order."""
        return len(self.example)

    @override
    def get_correct_answer(self) -> list[str]:
        return list(self.example)

    @override
    def describe_answer(self, raw_answer: Sequence[str]) -> str:
        texts_by_key = {item.key: item.text for item in self.items}
        return ", then ".join(texts_by_key[key] for key in raw_answer)

    @override
    def grade_answer(self, raw_answer: Sequence[str]) -> GradingResult:
        keys = parse_selected_keys(raw_answer, self.items, "Put the messages in order first.")
        if len(keys) != self.answer_length or len(raw_answer) != self.answer_length:
            raise UnreadableAnswerError(f"Fill in all {self.answer_length} places.", code="incomplete-answer")
        items_by_key = {item.key: item for item in self.items}
        for index, key in enumerate(keys):
            item, earlier_keys = items_by_key[key], keys[:index]
            subject = f"In place {index + 1}, {item.text}"
            if key in earlier_keys:
                feedback = f"{subject} has been sent already."
                return GradingResult(False, "sent-twice", feedback, (index,), item.marks)
            if not item.wanted:
                feedback = f"{subject} travels away from the root."
                return GradingResult(False, "sent-outward", feedback, (index,), item.marks)
            if pending := [items_by_key[required] for required in item.needs if required not in earlier_keys]:
                pending_list = format_list(prerequisite.text for prerequisite in pending)
                feedback = f"{subject} is not ready. It still waits for {pending_list}."
                return GradingResult(False, "sent-too-early", feedback, (index,), pending[0].marks)
        return GradingResult(True)


class ConfigurationKey(AnswerKey):
    """A state for each variable, which together equal one of the `accepted` configurations.

    Attributes:
        states: The states of each variable.
        weights: The weight of each configuration, as LaTeX.
    """

    template_name: ClassVar[str] = "configuration"

    kind: Literal["configuration"] = "configuration"
    states: dict[str, tuple[str, ...]]
    weights: dict[tuple[str, ...], str] = Field(default_factory=dict, exclude=True)
    accepted: tuple[tuple[str, ...], ...]
    mistakes: tuple[SelectionMistake, ...] = ()

    @override
    def get_correct_answer(self) -> list[str]:
        return list(self.accepted[0])

    @override
    def describe_answer(self, raw_answer: Sequence[str]) -> str:
        return ", ".join(
            f"${format_symbol(variable)} = {format_state(state)}$"
            for variable, state in zip(self.states, raw_answer, strict=True)
        )

    @override
    def grade_answer(self, raw_answer: Sequence[str]) -> GradingResult:
        configuration = tuple(raw_answer)
        is_complete = len(configuration) == len(self.states) and all(
            state in domain for state, domain in zip(configuration, self.states.values(), strict=True)
        )
        if not is_complete:
            raise UnreadableAnswerError("Choose a state for every variable.", code="incomplete-answer")
        if configuration in self.accepted:
            return GradingResult(True)

        # No input is marked as incorrect: with binary variables, that would reveal the answer.
        feedback = f"Your configuration weighs ${self.weights.get(configuration)}$, and another weighs more."
        matching = [mistake for mistake in self.mistakes if mistake.keys == configuration]
        if mistake := identify_mistake(matching):
            return GradingResult(
                False, mistake.id, f"{mistake.feedback} {feedback}", highlights=mistake.marks
            )
        return GradingResult(False, None, feedback)

    @override
    def list_undetectable_mistakes(self) -> list[str]:
        return [mistake.id for mistake in self.mistakes if mistake.keys in self.accepted]

    @override
    def compute_quality_penalty(self) -> int:
        duplicate_count = len(self.mistakes) - len({mistake.keys for mistake in self.mistakes})
        return 3 * len(self.list_undetectable_mistakes()) + duplicate_count
