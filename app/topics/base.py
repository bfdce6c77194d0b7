"""What a topic adds to the lesson format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..exercises.answer_keys.base import AnswerKey, register_answer_keys
from ..exercises.context import QUANTITIES, Quantity
from ..markup.blocks import Block
from ..models.base import ModelSettings
from ..models.links.base import LinkSettings


@dataclass(frozen=True)
class Topic:
    """Blocks are registered by their `type`, and models, links and answer keys by their `kind`."""

    blocks: Sequence[type[Block]] = ()
    models: Sequence[type[ModelSettings]] = ()
    links: Sequence[type[LinkSettings]] = ()
    answer_keys: Sequence[type[AnswerKey]] = ()
    quantities: Mapping[str, Quantity] = field(default_factory=dict)


def register_topic(topic: Topic) -> None:
    """Make a topic's names available to lessons.

    Raises:
        ValueError: Another topic has registered one of the names.
    """
    for block in topic.blocks:
        Block.subclasses_by_type.register(block.model_fields["type"].default, block)
    for model in topic.models:
        ModelSettings.subclasses_by_kind.register(model.model_fields["kind"].default, model)
    for link in topic.links:
        LinkSettings.subclasses_by_kind.register(link.model_fields["kind"].default, link)
    register_answer_keys(*topic.answer_keys)
    for name, quantity in topic.quantities.items():
        QUANTITIES.register(name, quantity)
