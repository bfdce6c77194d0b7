"""The top-level keys of a lesson file and of course.yaml."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, WithJsonSchema, model_validator

from ..common.errors import InputError
from ..markup.settings import Id, Name, Prose, Settings, Title

FormatVersion = Annotated[Literal["1"], WithJsonSchema({"enum": [1, "1"]})]


class Skill(Settings):
    """Something that a student can master."""

    title: Title
    """The skill, as the progress page names it."""
    example: Id | None = None
    """The id of the worked example that teaches it. By default, the lesson's first."""
    requires: Name | None = None
    """What it builds on, as `skill` or `lesson/skill`. Repeated failure leads to that skill's example."""


class LessonSettings(Settings):
    """A lesson. Its id is its file's name without the ending."""

    format: FormatVersion = "1"
    """The version of the lesson format."""
    title: Title
    """The lesson's title, in plain text."""
    summary: Title = ""
    """One sentence for the course's contents, in plain text."""
    minutes: int | None = Field(None, ge=1)
    """About how long the lesson takes."""
    objectives: list[Prose] = Field(default_factory=list)
    """What the student will be able to do."""
    prerequisites: list[Id] = Field(default_factory=list)
    """The ids of lessons to take first."""
    skills: dict[Id, Skill] = Field(default_factory=dict)
    """The skills that the exercises practise. An exercise that names none is a skill of its own."""
    macros: dict[str, str] = Field(default_factory=dict)
    """LaTeX macros, without their backslash: `R: \\mathbb{R}`. Arguments are #1, #2 and so on."""
    models: dict[Id, Any] = Field(default_factory=dict)
    """The lesson's models, by name."""
    blocks: list[Any] = Field(min_length=1)
    """The lesson itself, from top to bottom."""
    reading: list[Prose] = Field(default_factory=list)
    """Further reading."""
    formerly: list[Id] = Field(default_factory=list)
    """Earlier ids of this lesson, whose attempts still count."""


class CoursePart(Settings):
    """A group of lessons under a heading."""

    title: Title
    """The heading."""
    lessons: list[Name]
    """Lesson ids, in order. `bundled/ID` takes a lesson from the bundled course."""


class CourseSettings(Settings):
    """A course: the file course.yaml in a folder of lessons."""

    format: FormatVersion = "1"
    """The version of the lesson format."""
    title: Title = "Factor Tutor"
    """The course's title, in plain text."""
    summary: Title = ""
    """A few sentences for the home page, in plain text."""
    lessons: list[Name] = Field(default_factory=list)
    """Lesson ids in order, with `bundled/ID` for a bundled lesson. By default, every file by name."""
    parts: list[CoursePart] = Field(default_factory=list)
    """In place of `lessons`: groups of lessons under headings."""
    macros: dict[str, str] = Field(default_factory=dict)
    """LaTeX macros for every lesson in the folder."""
    showcase: Name | None = None
    """The figure on the home page, as `lesson#id`. By default, the course's first stepper."""

    @model_validator(mode="after")
    def _validate_lesson_list(self) -> Self:
        if self.lessons and self.parts:
            raise InputError(
                "Use `lessons` or `parts`, not both.", code="lessons-and-parts", key_path=("parts",)
            )
        return self
