"""The inference methods that the Run tab offers. Each is a figure block that a lesson could contain."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, cast, get_args

from ..engine.bp.stepping import MAX_MESSAGES
from ..figures.base import Figure
from ..figures.stepper.figure import StepperControlName
from ..markup.blocks import Block
from ..models.code import CodeModel
from ..models.gaussian import GaussianModel
from ..models.model import Method, Model
from ..models.serialization import YamlData
from ..models.trellis import TrellisModelSettings
from ..topics.elimination.figures import elimination
from ..topics.factor_graphs.figures import joint, views
from ..topics.generalized_bp.regions import MAX_REGIONS
from ..topics.ldpc.figures import tanner
from ..topics.max_product.figures.traceback import MAX_TRACEBACK_NODES
from ..topics.trellis.decoded import MAX_TRELLIS_STATES, MAX_TRELLIS_STEPS
from .document import MODEL_NAME, ModelDocument
from .statistics import compute_graph_statistics

MIN_LOOPY_ITERATIONS = 5  # the iterations that must fit within the stepper's limit on messages


class InferenceMethod(NamedTuple):
    """A menu entry: its title, its block as YAML data, and the figure built from that block."""

    title: str
    block: YamlData
    figure: Figure[Any]


class _MethodRule(NamedTuple):
    """A figure, offered for each model that supports `method` and satisfies `is_applicable`."""

    title: str
    block: YamlData
    method: Method
    is_applicable: Callable[[Model], bool] = lambda model: True
    requires_tables: bool = True  # False if the figure also accepts a Gaussian model


def _list_unobserved_variables(model: Model) -> list[str]:
    return [name for name in model.graph.variables if name not in model.graph.evidence]


def _fits_tanner_figure(model: Model) -> bool:
    code = CodeModel.require(model).code
    return (
        not model.graph.evidence
        and max(code.n, len(code.checks)) <= tanner.MAX_TANNER_BITS
        and 0 < len(code.bit_indices) <= tanner.MAX_TANNER_EDGES
    )


def _fits_trellis_figure(model: Model) -> bool:
    settings = cast(TrellisModelSettings, model.settings)
    return (
        not settings.observed
        and len(settings.build_trellis().states) <= MAX_TRELLIS_STATES
        and len(settings.compute_observations(settings.get_received_values())) <= MAX_TRELLIS_STEPS
    )


def _fits_stepper_limits(model: Model) -> bool:
    if isinstance(model, GaussianModel):  # the stepper is its only method, and reports its own limits
        return True
    statistics = compute_graph_statistics(model.graph)
    iteration_count = MIN_LOOPY_ITERATIONS if statistics.loop_count else 1
    return 0 < 2 * statistics.edge_count * iteration_count <= MAX_MESSAGES


def _fits_elimination_figure(model: Model) -> bool:
    return 0 < len(_list_unobserved_variables(model)) <= elimination.MAX_VARIABLES


def _has_loops(model: Model) -> bool:
    return compute_graph_statistics(model.graph).loop_count > 0


def _fits_regions_figure(model: Model) -> bool:
    return _has_loops(model) and len(model.graph.neighbors) <= MAX_REGIONS


def _is_small_forest(model: Model) -> bool:
    graph = model.graph
    return len(graph.neighbors) <= MAX_TRACEBACK_NODES and bool(graph.edges) and not _has_loops(model)


def _is_small_loopy_graph(model: Model) -> bool:
    return len(model.graph.neighbors) <= MAX_TRACEBACK_NODES and _has_loops(model)


def _fits_views_figure(model: Model) -> bool:
    return len(model.graph.variables) <= views.MAX_VARIABLES


def _fits_joint_table(model: Model) -> bool:
    state_counts = [len(model.graph.variables[name]) for name in _list_unobserved_variables(model)]
    return math.prod(state_counts) <= joint.MAX_JOINT_ROWS


# In menu order. The first rule that applies is the default.
_METHOD_RULES = (
    _MethodRule("Density evolution", {"type": "density-evolution"}, "density-evolution"),
    _MethodRule("LDPC decoder", {"type": "tanner", "iterations": 20}, "ldpc-decoding", _fits_tanner_figure),
    _MethodRule("Viterbi and BCJR", {"type": "trellis"}, "trellis-decoding", _fits_trellis_figure),
    _MethodRule(
        "Belief propagation",
        {"type": "stepper", "controls": list(get_args(StepperControlName))},
        "bp",
        _fits_stepper_limits,
        requires_tables=False,
    ),
    _MethodRule("Compare with the exact answer", {"type": "comparison"}, "bp"),
    _MethodRule(
        "Elimination and junction tree",
        {"type": "elimination", "views": list(elimination.VIEW_LABELS)},
        "exact",
        _fits_elimination_figure,
    ),
    _MethodRule("Generalized BP", {"type": "regions", "regions": "loops"}, "gbp", _fits_regions_figure),
    _MethodRule("Max-product traceback", {"type": "traceback-stepper"}, "bp", _is_small_forest),
    _MethodRule("Computation tree", {"type": "computation-tree"}, "bp", _is_small_loopy_graph),
    _MethodRule("Network and field views", {"type": "views"}, "exact", _fits_views_figure),
    _MethodRule("Joint table", {"type": "joint"}, "exact", _fits_joint_table),
)


@lru_cache(maxsize=16)
def get_applicable_methods(document: ModelDocument) -> dict[str, InferenceMethod]:
    """Return the methods that apply to the document's model, by figure type, with the default first."""
    model = document.require_model()
    has_tables = not isinstance(model, GaussianModel)
    methods = {}
    for rule in _METHOD_RULES:
        is_supported = rule.method in model.supported_methods and (has_tables or not rule.requires_tables)
        if is_supported and rule.is_applicable(model):
            figure_type = rule.block["type"]
            block = {"type": figure_type, "model": MODEL_NAME} | rule.block
            figure = cast(Figure[Any], Block.subclasses_by_type[figure_type].model_validate(block))
            methods[figure_type] = InferenceMethod(rule.title, block, figure)
    return methods
