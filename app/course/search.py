"""Full-text search of a course. Only the title of an exercise is indexed, so that no answer can leak."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from ..exercises.base import Exercise
from ..figures.base import Figure
from ..markup.markdown import MarkdownRenderer, ResolvedLink, strip_markup
from ..markup.plain_text import html_to_readable_text
from ..markup.settings import Prose, iter_leaf_values
from ..topics.general.prose import Term
from .course import Course, CourseLocation
from .lesson import Lesson

MAX_QUERY_LENGTH = 200
MAX_QUERY_TOKENS = 8
MAX_SEARCH_RESULTS = 30
SNIPPET_CONTEXT_LENGTH = 90

LESSON_WEIGHT, TERM_WEIGHT, BLOCK_WEIGHT = 4, 3, 1
LABEL_MATCH_SCORE = 5
MAX_TEXT_MATCH_SCORE = 3  # each occurrence in the text scores 1


class SearchPassage(NamedTuple):
    """One entry of the search index. `weight` multiplies its score."""

    location: CourseLocation
    text: str
    normalized_label: str
    normalized_text: str
    weight: int


class SearchResult(NamedTuple):
    """One result. `snippet` alternates between unmatched and matched text."""

    location: CourseLocation
    snippet: list[str]


def search_course(course: Course, query: str) -> list[SearchResult]:
    """Return the passages in which each token of `query` is the prefix of a word, best first.

    If there are none, the search is repeated with stems, and then with corrected spellings.
    """
    tokens = re.findall(r"\w+", normalize_search_text(query[:MAX_QUERY_LENGTH]))[:MAX_QUERY_TOKENS]
    stems = [token[: max(4, len(token) - 3)] for token in tokens]
    return (
        _find_matching_passages(course, tokens)
        or _find_matching_passages(course, stems)
        or _find_matching_passages(course, _correct_spelling(course, tokens))
    )


def normalize_search_text(text: str) -> str:
    """Fold case, accents, dashes and the -ise spelling. Every character keeps its index."""
    folded = "".join(unicodedata.normalize("NFKD", character)[0].lower()[0] for character in text)
    return re.sub(r"(?<=\w{3})is(?=e|ing|ation)", "iz", re.sub("[-–]", " ", folded))


def _build_search_passage(location: CourseLocation, text: str, weight: int) -> SearchPassage:
    return SearchPassage(
        location, text, normalize_search_text(location.label), normalize_search_text(text), weight
    )


@lru_cache(maxsize=512)
def _index_lesson(lesson: Lesson) -> list[SearchPassage]:
    renderer = MarkdownRenderer(lesson.math_converter, lesson.context, lambda target: ResolvedLink(""), str)

    def render_text(sources: Iterable[str]) -> str:
        return " ".join(html_to_readable_text(renderer.render_markdown(source)) for source in sources)

    settings = lesson.settings
    introduction = f"{settings.summary} {render_text(settings.objectives)}"
    passages = [
        _build_search_passage(CourseLocation(lesson.id, "", settings.title), introduction, LESSON_WEIGHT)
    ]
    for anchor, block in lesson.blocks.items():
        text = ""
        if not isinstance(block, Exercise):
            text = render_text(value for _, value in iter_leaf_values(block) if isinstance(value, Prose))
        section_title = settings.title
        if renderer.headings:
            section_title = strip_markup(renderer.render_markdown(renderer.headings[-1].text, inline=True))
        label = ": ".join(filter(None, (anchor.label, anchor.title))) or section_title
        if text or (anchor.title and not isinstance(block, Figure)):
            weight = TERM_WEIGHT if isinstance(block, Term) else BLOCK_WEIGHT
            passages.append(_build_search_passage(CourseLocation(lesson.id, anchor.id, label), text, weight))
    return passages


def _iter_search_passages(course: Course) -> Iterator[SearchPassage]:
    for lesson in course.iter_lessons():
        yield from _index_lesson(lesson)


@lru_cache(maxsize=2)
def _get_search_vocabulary(course: Course) -> set[str]:
    return {
        *re.findall(r"\w+", f"{passage.normalized_label} {passage.normalized_text}")
        for passage in _iter_search_passages(course)
    }


def _correct_spelling(course: Course, tokens: list[str]) -> list[str]:
    """Return the nearest spelling of each token, or no tokens if one has none, since all must match."""
    corrected_tokens = []
    for token in tokens:
        vocabulary = _get_search_vocabulary(course)
        if matches := get_close_matches(token, vocabulary, n=1, cutoff=0.8):
            corrected_tokens.append(matches[0])
        elif any(word.startswith(token) for word in vocabulary):
            corrected_tokens.append(token)
        else:
            return []
    return corrected_tokens


def _find_matching_passages(course: Course, tokens: list[str]) -> list[SearchResult]:
    if not tokens:
        return []
    patterns = [re.compile(rf"\b{re.escape(token)}") for token in tokens]
    scored_passages = []
    for passage in _iter_search_passages(course):
        if not all(token in passage.normalized_text or token in passage.normalized_label for token in tokens):
            continue  # a substring test is much faster than the patterns
        scores = [_score_pattern_in_passage(passage, pattern) for pattern in patterns]
        if all(scores):
            scored_passages.append((passage.weight * sum(scores), passage))
    scored_passages.sort(key=itemgetter(0), reverse=True)
    return [
        SearchResult(passage.location, _build_result_snippet(passage, patterns))
        for _, passage in scored_passages[:MAX_SEARCH_RESULTS]
    ]


def _score_pattern_in_passage(passage: SearchPassage, pattern: re.Pattern[str]) -> int:
    label_score = LABEL_MATCH_SCORE if pattern.search(passage.normalized_label) else 0
    return label_score + min(MAX_TEXT_MATCH_SCORE, len(pattern.findall(passage.normalized_text)))


def _build_result_snippet(passage: SearchPassage, patterns: list[re.Pattern[str]]) -> list[str]:
    """Return the whole words around the first match, split at the boundaries of each match."""
    text = passage.text
    matches = list(re.finditer("|".join(pattern.pattern for pattern in patterns), passage.normalized_text))
    first_match_index = matches[0].start() if matches else 0
    start = text.rfind(" ", 0, max(0, first_match_index - SNIPPET_CONTEXT_LENGTH)) + 1
    end = f"{text} ".find(" ", min(len(text), first_match_index + 2 * SNIPPET_CONTEXT_LENGTH))
    match_boundaries = [*match.span() for match in matches if match.end() <= end]
    segments = [text[left:right] for left, right in pairwise([start, *match_boundaries, end])]
    if start > 0:
        segments[0] = f"… {segments[0]}"
    if end < len(text):
        segments[-1] += " …"
    return segments
