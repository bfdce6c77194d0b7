"""The base classes of model settings: what an author writes in a lesson or in a model file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from pydantic import Field

from ..common.errors import InputError, TooLargeError, error_path
from ..common.registry import Registry
from ..engine.graphs.discrete import Factor, FactorGraph
from ..markup.formula import Formula, NamedValues
from ..markup.settings import Name, Settings
from .factors import ValuedDomains
from .model import DiscreteModel, Model, Point
from .serialization import YamlData

MAX_NODES = 2000
MAX_ENTRIES = 2**19  # about as many table entries as a lesson file can contain
DEFAULT_MODEL_KIND = "tables"

FileResolver = Callable[[str], Path]  # maps a file name in a lesson to its path
LayoutName = Literal["auto", "tree", "ring", "tanner"]


class NamedFactor(NamedTuple):
    """A factor and its node name."""

    name: str
    factor: Factor


class ModelSettings(Settings):
    """The keys that every kind of model accepts."""

    subclasses_by_kind: ClassVar[Registry[type[ModelSettings]]] = Registry()

    observed: dict[Name, Name] = Field(default_factory=dict)
    """The evidence: a state for each observed variable."""
    constants: dict[Name, Formula] = Field(default_factory=dict)
    """Named numbers for the tables. An exercise's parameter of the same name overrides a constant."""
    layout: LayoutName = "auto"
    """How to draw the graph."""
    positions: dict[Name, Point] = Field(default_factory=dict)
    """Where to draw the variables, and any factors, as [right, down] in lengths of an edge."""

    def count_nodes(self) -> int:
        """Count the variables and factors without building any table."""
        raise NotImplementedError

    def build_domains(self, constants: NamedValues) -> ValuedDomains:
        """Build each variable's states, with the numeric value of each state that has one."""
        raise NotImplementedError

    def build_factors(
        self, domains: ValuedDomains, constants: NamedValues
    ) -> Iterator[NamedFactor | InputError]:
        """Yield each factor, or the error in its settings, so that all errors are reported together."""
        raise NotImplementedError

    def compute_positions(self) -> dict[str, Point]:
        """Return the fixed node positions, by node name. The layout algorithm positions the other nodes."""
        return self.positions

    def list_warnings(self) -> list[str]:
        """Return the problems that `factortutor check` reports but that do not stop the lesson."""
        return []

    def dump_yaml_data(self) -> YamlData:
        """Return the settings as self-contained YAML data, with the content of any file inlined."""
        kind = self.model_dump(include={"kind"})["kind"]
        leading = {} if kind == DEFAULT_MODEL_KIND else {"kind": kind}
        data = self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        trailing = {key: data.pop(key) for key in ("observed", "layout", "positions") if key in data}
        return leading | data | trailing

    def evaluate_constants(self, overrides: NamedValues) -> dict[str, float]:
        """Evaluate the constants in order. A value in `overrides` replaces the constant of that name."""
        values: dict[str, float] = {}
        for name, formula in self.constants.items():
            with error_path("constants", name):
                values[name] = overrides[name] if name in overrides else formula.evaluate_scalar(values)
        return values

    def build_model(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> Model:
        """Build the typed model. The arguments are those of `build_graph`."""
        return DiscreteModel(self, self.build_graph(overrides, errors, max_entries))

    def build_graph(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> FactorGraph:
        """Build the factor graph.

        Args:
            overrides: Values that replace the constants of the same names.
            errors: Collects the errors of invalid factors, which are then omitted from the graph.
                With `None`, the first error is raised.
            max_entries: The limit on the total size of the tables.
        """
        constants = self.evaluate_constants(overrides)
        domains = self.build_domains(constants)
        factors: dict[str, Factor] = {}
        entry_count = 0
        for result in self.build_factors(domains, constants):
            if isinstance(result, InputError):
                if errors is None:
                    raise result
                errors.append(result)
                continue
            factors[result.name] = result.factor
            entry_count += result.factor.table.size
            validate_entry_count(entry_count, max_entries)
        return FactorGraph(domains, factors, self.observed)


class FileBackedModelSettings(ModelSettings):
    """A kind of model that may refer to files in its lesson's directory."""

    def read_files(self, resolve_file: FileResolver, max_nodes: int, max_entries: int) -> None:
        """Read and store the files' content. This is called once, before the model is counted or built."""
        raise NotImplementedError


def validate_entry_count(entry_count: int, max_entries: int) -> None:
    """Raise `TooLargeError` if the total size of a model's tables exceeds `max_entries`."""
    if entry_count > max_entries:
        raise TooLargeError(
            f"This model's tables are past the limit of {max_entries:,} entries in all.",
            code="too-many-entries",
        )
