"""What every request shares: the course, the database, the templates and the construction of URLs."""

import secrets
from functools import lru_cache, partial
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import HTTPException

from ..common.cache import MEGABYTE, memoize_with_byte_limit
from ..common.errors import InputError, format_suggestion
from ..course.course import Course
from ..course.exercise_set import ExerciseSet
from ..course.files import EXTERNAL_URL_PATTERN
from ..course.lesson import Lesson
from ..course.reloader import CourseReloader
from ..db.database import Database
from ..exercises.context import EvaluationContext
from ..markup.markdown import MarkdownRenderer, ResolvedLink
from ..services.variants import MAX_CACHED_PROBLEMS
from .settings import ServerSettings
from .templating import compute_static_version, create_template_environment

PREVIEW_COOKIE = "factortutor_preview"

_quote_cached = memoize_with_byte_limit(MEGABYTE)(quote)


class LessonUnavailableError(Exception):
    """The lesson's file has errors. The argument is the lesson's id."""


class AppContext:
    """The state of one process. A compute process is given its web worker's `reloader`."""

    def __init__(self, settings: ServerSettings, reloader: CourseReloader | None = None) -> None:
        self.settings = settings
        self.reloader = reloader or CourseReloader(settings.lessons)
        self.database = Database(settings.resolve_database_url())
        self.get_macro = lru_cache(self._load_macro)
        self._get_cached_prose_renderer = lru_cache(MAX_CACHED_PROBLEMS)(self._create_prose_renderer)
        self.templates = create_template_environment()
        self.templates.globals |= {
            "url": self.build_url,
            "static": self.build_static_url,
            "macro": self.get_macro,
            "prose": self.get_prose_renderer,
        }

    @property
    def course(self) -> Course:
        """The last valid version of the course."""
        return self.reloader.course

    def build_url(self, *segments: str, anchor: str = "", **query: Any) -> str:
        """Return a path below the site's root path. Every URL comes from here, so that a sub-path works."""
        url = f"{self.settings.root_path}/{'/'.join(map(_quote_cached, segments))}"
        if query:
            url += f"?{urlencode(query, doseq=True)}"
        if anchor:
            url += f"#{quote(anchor)}"
        return url

    def build_static_url(self, path: str) -> str:
        """Return the versioned URL of a file under `static/`."""
        return self.build_url("static", compute_static_version(), path)

    def require_lesson(self, lesson_id: str) -> Lesson:
        """Return the lesson with this current or former id.

        Raises:
            HTTPException: There is no such lesson.
            LessonUnavailableError: Its file has errors.
        """
        if not (source := self.course.find_source(lesson_id)):
            suggestion = format_suggestion(lesson_id, self.course.lesson_numbers)
            close_match = suggestion if suggestion.endswith("?") else ""  # not the list of every lesson
            raise HTTPException(404, f"There is no lesson '{lesson_id[:80]}'. {close_match}")
        if not source.lesson:
            raise LessonUnavailableError(source.id)
        return source.lesson

    def get_prose_renderer(
        self, lesson: ExerciseSet, context: EvaluationContext | None = None
    ) -> MarkdownRenderer:
        """Return a lesson's Markdown renderer, which quotes values from `context` if it is given."""
        return self._get_cached_prose_renderer(self.course, lesson, context or lesson.context)

    def is_valid_preview_token(self, candidate: str | None) -> bool:
        """Return whether the server runs with `--preview` and `candidate` is its token."""
        token = self.settings.preview_token
        return bool(token) and secrets.compare_digest((candidate or "").encode(), token.encode())

    def _load_macro(self, template: str, name: str = "render") -> Any:
        return getattr(self.templates.get_template(f"{template}.html").module, name)

    def _create_prose_renderer(
        self, course: Course, lesson: ExerciseSet, context: EvaluationContext
    ) -> MarkdownRenderer:
        resolve_link = partial(self._resolve_link, course, lesson.id)
        return MarkdownRenderer(
            lesson.math_converter, context, resolve_link, partial(self._build_file_url, lesson.id)
        )

    def _build_file_url(self, lesson_id: str, filename: str) -> str:
        return self.build_url("lessons", lesson_id, "files", filename.removeprefix("./"))

    def _resolve_link(self, course: Course, lesson_id: str, target: str) -> ResolvedLink:
        if EXTERNAL_URL_PATTERN.match(target) and not target.startswith(("lesson:", "term:")):
            return ResolvedLink(target, target)
        if not target.startswith(("#", "lesson:", "term:")):
            return ResolvedLink(self._build_file_url(lesson_id, target), target)
        try:
            location = course.resolve_link(target, lesson_id)
        except InputError:  # `check` reports the dead link, and the student gets a search for its target
            name = target.rpartition(":")[2]
            return ResolvedLink(self.build_url("search", q=name), name)
        url = self.build_url("lessons", location.lesson_id, anchor=location.anchor_id)
        is_term = target.startswith("term:")
        definition_url = self.build_url("glossary", location.lesson_id, location.anchor_id) if is_term else ""
        return ResolvedLink(url, location.label, definition_url)
