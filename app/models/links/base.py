"""The base class of link settings, which describe a transmitter, a channel and a receiver."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from ...common.errors import InputError, format_suggestion
from ...common.registry import Registry
from ...markup.settings import Settings, Title
from ...telecom.link.monte_carlo import SimulatedLink
from ..model import Model

NoiseMeasure = Literal["ebn0", "snr", "crossover", "erasure"]
ModelLookup = Callable[[str], Model]  # maps a model's name to the model


@dataclass(frozen=True)
class LessonMaximum:
    """A field's upper bound in lessons, where a batch must fit in a request. The command line ignores it."""

    value: int

    def __get_pydantic_core_schema__(self, source: type, handler: GetCoreSchemaHandler) -> Any:
        return {**handler(source), "le": self.value}


class LinkSettings(Settings):
    """One curve of the lab. A topic registers each subclass under its `kind`."""

    subclasses_by_kind: ClassVar[Registry[type[LinkSettings]]] = Registry()

    kind: str
    """What kind of link this is."""
    name: Title
    """The curve's name, in plain text."""

    @property
    def noise_measure(self) -> NoiseMeasure:
        """The quantity on the horizontal axis: Eb/N0 or SNR in dB, or a probability."""
        return "ebn0"

    def build_link(self, models: ModelLookup, *, limit_cost: bool = True) -> SimulatedLink:
        """Build the link, without compiling or simulating anything.

        Args:
            models: Resolves the model names in these settings.
            limit_cost: Whether to reject a link whose frames are too expensive for a lesson's lab.
        """
        raise NotImplementedError


class _KindDispatcher:
    """Selects the subclass at validation time, when every kind has been registered."""

    @staticmethod
    def _validate_link(data: object) -> LinkSettings:
        kind = data.get("kind") if isinstance(data, dict) else None
        if not isinstance(kind, str) or kind not in LinkSettings.subclasses_by_kind:
            raise InputError(
                f"Each link needs a `kind`. {format_suggestion(str(kind), LinkSettings.subclasses_by_kind)}",
                code="unknown-link-kind",
                key_path=("kind",),
            )
        return LinkSettings.subclasses_by_kind[kind].model_validate(data)

    def __get_pydantic_core_schema__(self, source: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self._validate_link, core_schema.any_schema())


AnyLinkSettings = Annotated[LinkSettings, _KindDispatcher()]
