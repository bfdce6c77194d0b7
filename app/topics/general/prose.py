"""Prose blocks: running text and callouts."""

from typing import ClassVar, Literal

from pydantic import Field

from ...markup.blocks import Block
from ...markup.settings import Prose, Title


class Text(Block):
    """Running text. Each `##` heading appears in the lesson's contents."""

    type: Literal["text"] = "text"
    text: Prose
    """Markdown, with LaTeX between dollars."""


class Callout(Block):
    """Text in a frame, under a label."""

    label: ClassVar[str]

    title: Title = ""
    """A few words after the label."""
    text: Prose
    """Markdown, with LaTeX between dollars."""


class Term(Callout):
    """An entry of the glossary. Link to it as [words](term:its-title)."""

    label: ClassVar[str] = "Term"

    type: Literal["term"] = "term"
    title: Title
    """The term."""


class Definition(Term):
    """A numbered definition. It enters the glossary too."""

    counter_label: ClassVar[str] = "Definition"

    type: Literal["definition"] = "definition"  # type: ignore[assignment]


class Theorem(Callout):
    """A numbered theorem, with a proof that unfolds."""

    counter_label: ClassVar[str] = "Theorem"

    type: Literal["theorem"] = "theorem"
    proof: Prose | None = None
    """The proof, folded until the student opens it."""


class Example(Callout):
    """A worked example, revealed one step at a time."""

    counter_label: ClassVar[str] = "Example"

    type: Literal["example"] = "example"
    steps: list[Prose] = Field(min_length=1, max_length=40)
    """The steps of the working."""


class EngineeringNote(Callout):
    """How the idea is used in real systems."""

    label: ClassVar[str] = "Engineering note"

    type: Literal["note"] = "note"


class CommonMistake(Callout):
    """An error that students often make."""

    label: ClassVar[str] = "Common mistake"

    type: Literal["mistake"] = "mistake"


class Takeaway(Callout):
    """What to remember. It appears on the revision sheet."""

    label: ClassVar[str] = "Takeaway"

    type: Literal["takeaway"] = "takeaway"
