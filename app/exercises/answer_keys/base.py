"""The base class of answer keys, and the result of grading."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from ...common.errors import InputError
from ...common.registry import Registry
from ...engine.graphs.discrete import DirectedEdge


class UnreadableAnswerError(InputError):
    """An answer that cannot be graded, and costs no attempt. `key_path` has the input's index, if any."""

    default_code = "unreadable-answer"


class GraphHighlights(NamedTuple):
    """The nodes and messages to highlight in a drawing of the graph."""

    nodes: tuple[str, ...] = ()
    directed_edges: tuple[DirectedEdge, ...] = ()


@dataclass(frozen=True)
class GradingResult:
    """The outcome of grading one answer.

    Attributes:
        mistake_id: The id of the known mistake that explains the answer, if there is one.
        feedback: Markdown for the student.
        incorrect_inputs: The indices of the incorrect inputs, or the keys of the incorrect items.
        parsed_values: The numbers that a typed answer evaluated to.
    """

    correct: bool
    mistake_id: str | None = None
    feedback: str = ""
    incorrect_inputs: tuple[int | str, ...] = ()
    highlights: GraphHighlights = GraphHighlights()  # noqa: RUF009
    parsed_values: tuple[float, ...] = ()


class StoredData(BaseModel):
    """Part of a stored problem. Field names are stored keys; presentation fields set `exclude=True`."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Mistake(StoredData):
    """A known incorrect answer, with its id and feedback."""

    id: str
    feedback: str = Field("", exclude=True)
    marks: GraphHighlights = Field(GraphHighlights(), exclude=True)

    def build_grading_result(
        self, incorrect_inputs: tuple[int | str, ...] = (), parsed_values: tuple[float, ...] = ()
    ) -> GradingResult:
        """Return the result for an answer that this mistake explains."""
        return GradingResult(False, self.id, self.feedback, incorrect_inputs, self.marks, parsed_values)


def identify_mistake(matching_mistakes: Sequence[Mistake]) -> Mistake | None:
    """Merge the mistakes that match an answer, or return None unless they have exactly one id."""
    if len({mistake.id for mistake in matching_mistakes}) != 1:
        return None
    feedback = " Or else: ".join(dict.fromkeys(mistake.feedback for mistake in matching_mistakes))
    return matching_mistakes[0].model_copy(update={"feedback": feedback})


class AnswerKey(StoredData):
    """The correct answer to a problem. `template_name` names its inputs' file in templates/answer_keys."""

    subclasses_by_kind: ClassVar[Registry[type[AnswerKey]]] = Registry()
    template_name: ClassVar[str]

    kind: str

    def grade_answer(self, raw_answer: Sequence[str]) -> GradingResult:
        """Grade the values of a form, exactly as they were submitted.

        Raises:
            UnreadableAnswerError: `raw_answer` is incomplete or cannot be parsed.
        """
        raise NotImplementedError

    def get_correct_answer(self) -> list[str]:
        """Return form values that `grade_answer` grades as correct."""
        raise NotImplementedError

    def describe_answer(self, raw_answer: Sequence[str]) -> str | None:
        """Format a readable answer as inline Markdown, with the labels that the student saw.

        Returns:
            None if the values are text that the student typed, which is shown verbatim.
        """
        return None

    def list_mistake_ids(self) -> list[str]:
        """List the ids of the mistakes that this key recognizes."""
        return [mistake.id for mistake in self._get_mistakes()]

    def exclude_mistakes(self, mistake_ids: Collection[str]) -> AnswerKey:
        """Return a key that does not recognize the mistakes in `mistake_ids`."""
        mistakes = self._get_mistakes()
        remaining = tuple(mistake for mistake in mistakes if mistake.id not in mistake_ids)
        return self.model_copy(update={"mistakes": remaining}) if len(remaining) < len(mistakes) else self

    def list_undetectable_mistakes(self) -> list[str]:
        """List the ids of the mistakes that give the correct answer."""
        return []

    def compute_quality_penalty(self) -> int:
        """Score the defects of this problem, such as indistinguishable mistakes. Zero is best."""
        return len(self.list_undetectable_mistakes())

    def _get_mistakes(self) -> Sequence[Mistake]:
        # Not a field of this class: only some kinds store a `mistakes` key.
        return getattr(self, "mistakes", ())


def register_answer_keys(*key_classes: type[AnswerKey]) -> None:
    """Register each class under its `kind`, so that stored problems of that kind can be loaded.

    Raises:
        ValueError: A `kind` is already registered.
    """
    for key_class in key_classes:
        AnswerKey.subclasses_by_kind.register(key_class.model_fields["kind"].default, key_class)
