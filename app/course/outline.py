"""The summary of a lesson that other pages need, extracted without validating the lesson."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..markup.blocks import Block
from ..markup.settings import slugify_title
from ..topics.general.prose import Term


class BlockAnchor(NamedTuple):
    """A block's HTML id, type, label (such as "Figure 2") and title."""

    id: str
    type: str
    label: str
    title: str


@dataclass(frozen=True)
class LessonOutline:
    """A lesson's metadata and anchors. Its attempts may also be stored under `former_lesson_ids`."""

    title: str
    summary: str = ""
    minutes: str = ""
    prerequisites: list[str] = field(default_factory=list)
    former_lesson_ids: list[str] = field(default_factory=list)
    anchors: list[BlockAnchor] = field(default_factory=list)

    @property
    def glossary_terms(self) -> dict[str, BlockAnchor]:
        """The blocks that define a term, by the slug of their title."""
        return {
            slugify_title(anchor.title): anchor
            for anchor in self.anchors
            if issubclass(Block.subclasses_by_type.get(anchor.type, Block), Term)
        }


def _get_typed_value(data: object, key: str, expected_type: type) -> Any:
    """Return `data[key]`, or an empty value if it is missing or has another type. Loading reports that."""
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, expected_type) else expected_type()


def _get_string_list(data: object, key: str) -> list[str]:
    return [item for item in _get_typed_value(data, key, list) if isinstance(item, str)]


def _iter_block_anchors(blocks: Iterable[object]) -> Iterator[BlockAnchor]:
    counts = Counter[str]()
    for block in blocks:
        block_type = _get_typed_value(block, "type", str)
        block_class = Block.subclasses_by_type.get(block_type, Block)
        counter_name = block_class.counter_label or block_type
        counts[counter_name] += 1
        number = counts[counter_name]
        label = f"{counter_name} {number}" if block_class.counter_label else getattr(block_class, "label", "")
        block_id = _get_typed_value(block, "id", str) or f"{slugify_title(counter_name)}-{number}"
        yield BlockAnchor(block_id, block_type, label, _get_typed_value(block, "title", str))


def parse_outline(data: object, lesson_id: str) -> LessonOutline:
    """Extract the outline from a lesson's YAML `data`, which need not be valid."""
    blocks = _get_typed_value(data, "blocks", list)
    former_block_ids = [*_get_string_list(block, "formerly") for block in blocks]
    origin_lesson_ids = [block_id.partition("/")[0] for block_id in former_block_ids if "/" in block_id]
    return LessonOutline(
        title=_get_typed_value(data, "title", str) or lesson_id,
        summary=_get_typed_value(data, "summary", str),
        minutes=_get_typed_value(data, "minutes", str),
        prerequisites=_get_string_list(data, "prerequisites"),
        former_lesson_ids=_get_string_list(data, "formerly") + origin_lesson_ids,
        anchors=list(_iter_block_anchors(blocks)),
    )
