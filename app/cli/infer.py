"""The `infer` and `convert` commands."""

import json
import math
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from ..common.errors import InputError
from .formatting import format_count, format_table
lazy from .. import generalized, propagate
lazy from ..engine.exact.clique_tree import CliqueSizeError
lazy from ..engine.exact.junction_tree import JunctionTree
lazy from ..engine.graphs.discrete import FactorGraph
lazy from ..engine.results import InferenceResult, IterativeEstimate, RegionEstimate
lazy from ..formats.files import load, load_model, save
lazy from ..models.gaussian import GaussianModel
lazy from .posterior import format_moments_json, format_moments_table, infer_gaussian_marginals

ENTRIES_PER_GIB = 2**27  # of 8 bytes each


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@click.option("--evidence", type=click.Path(path_type=Path), help="A file of observations.")
@click.option("--observe", metavar="NAME=STATE", multiple=True, help="Observe a variable. May be repeated.")
@click.option(
    "--method",
    type=click.Choice(["exact", "bp", "gbp"]),
    default="exact",
    show_default=True,
    help="A junction tree, loopy belief propagation, or generalized belief propagation.",
)
@click.option(
    "--schedule",
    type=click.Choice(["flooding", "sequential", "random", "residual"]),
    help="For bp.  [default: flooding]",
)
@click.option(
    "--damping",
    type=click.FloatRange(0, 1, max_open=True),
    help="For bp and gbp: the share of its old value that a message keeps.",
)
@click.option("--iterations", type=click.IntRange(1), help="For bp and gbp: the most rounds.")
@click.option("--map", "find_map", is_flag=True, help="Also find the best configuration.")
@click.option(
    "--memory",
    "memory_gib",
    metavar="GIB",
    type=click.FloatRange(0, 2**20, min_open=True),
    default=4,
    show_default=True,
    help="The most that tables may take.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def infer(
    model: Path,
    evidence: Path | None,
    observe: tuple[str, ...],
    find_map: bool,
    memory_gib: float,
    as_json: bool,
    method: str,
    **iteration_options: Any,
) -> None:
    """Compute the marginals and ln Z of a model in YAML, UAI, BIF, XMLBIF or libDAI's format."""
    iteration_options = {name: value for name, value in iteration_options.items() if value is not None}
    _validate_options(method, iteration_options, find_map, memory_gib)
    if not evidence:
        _warn_of_unused_evidence_file(model)
    max_entries = int(memory_gib * ENTRIES_PER_GIB)
    loaded_model = load_model(model, evidence, max_entries)
    if "exact" not in loaded_model.supported_methods:
        raise InputError(
            "An ensemble of codes has no marginals. For its threshold, use `factortutor threshold`.",
            code="wrong-model-kind",
        )
    if isinstance(loaded_model, GaussianModel):
        if method != "exact" or find_map:
            raise InputError(
                "A Gaussian model is solved exactly, and its means are its best configuration. "
                "Leave out --method and --map.",
                code="inapplicable-option",
            )
        moments = infer_gaussian_marginals(loaded_model, _parse_observations(observe))
        click.echo(format_moments_json(moments) if as_json else format_moments_table(moments))
        return

    graph = loaded_model.graph
    if observe:
        graph = graph.with_evidence({**graph.evidence, **_parse_observations(observe)})
    map_states = None
    if method == "exact":
        tree = _build_junction_tree(graph, max_entries)
        result = tree.infer()
        if find_map:
            map_states = tree.best().states
    elif method == "bp":
        result = propagate(graph, **iteration_options)
    else:
        result = generalized(graph, limit=max_entries, **iteration_options)
    if isinstance(result, IterativeEstimate) and not result.converged:
        _warn_of_nonconvergence(result)
    if as_json:
        click.echo(_format_result_json(result, map_states))
    else:
        click.echo(_format_result_table(result, graph.evidence, map_states or {}))


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--evidence", type=click.Path(path_type=Path), help="A file of observations.")
def convert(model: Path, output: Path, evidence: Path | None) -> None:
    """Write a model as .yaml or .uai."""
    save(load(model, evidence), output)


def _validate_options(
    method: str, iteration_options: Mapping[str, Any], find_map: bool, memory_gib: float
) -> None:
    for name in sorted(iteration_options):
        if method == "exact" or (method == "gbp" and name == "schedule"):
            raise InputError(f"--{name} does not apply to --method {method}.", code="inapplicable-option")
    if find_map and method != "exact":
        raise InputError(
            "--map needs --method exact: beliefs on loops need not give the best configuration.",
            code="inapplicable-option",
        )
    for option, value in (("--memory", memory_gib), ("--damping", iteration_options.get("damping", 0))):
        if not math.isfinite(value):  # Click's ranges accept NaN
            raise InputError(f"{option} must be a finite number, got {value}.", code="not-finite")


def _parse_observations(assignments: tuple[str, ...]) -> dict[str, str]:
    observations: dict[str, str] = {}
    for assignment in assignments:
        normalized = unicodedata.normalize("NFC", assignment)
        name, separator, state = (part.strip() for part in normalized.partition("="))
        if not separator:
            raise InputError(f"--observe takes NAME=STATE, not '{assignment}'.", code="invalid-observation")
        if observations.setdefault(name, state) != state:
            raise InputError(
                f"'{name}' is observed as both '{observations[name]}' and '{state}'.",
                code="conflicting-evidence",
            )
    return observations


def _build_junction_tree(graph: FactorGraph, max_entries: int) -> JunctionTree:
    try:
        return JunctionTree(graph, max_entries)
    except CliqueSizeError as error:
        message = f"{error} Use --method bp for an estimate, or raise --memory."
        raise InputError(message, code=error.code) from None


def _warn_of_unused_evidence_file(model_path: Path) -> None:
    evidence_path = model_path.with_name(f"{model_path.name.removesuffix('.gz')}.evid")
    if evidence_path.is_file() and evidence_path.stat().st_size > len("0\n"):
        click.echo(f"Note: {evidence_path} is not used. Give it with --evidence.", err=True)


def _warn_of_nonconvergence(result: IterativeEstimate) -> None:
    option = "--damping" if result.outcome == "oscillating" else "--iterations"
    click.echo(
        f"Warning: {_describe_inference_outcome(result)}. These numbers may be far from the marginals. "
        f"Try more {option}, or another --method.",
        err=True,
    )


def _describe_inference_outcome(result: IterativeEstimate) -> str:
    return f"{result.outcome} after {format_count(result.iterations, 'round')}"


def _format_result_json(result: InferenceResult, map_states: Mapping[str, str] | None) -> str:
    """Format the result as JSON. The keys are documented, and independent of the attribute names."""
    report: dict[str, object] = {
        "exact": result.exact,
        "converged": result.converged,
        "log_z": result.log_z,
        "marginals": result.marginals,
    }
    if isinstance(result, IterativeEstimate):
        report |= {"outcome": result.outcome, "iterations": result.iterations}
    if isinstance(result, RegionEstimate):
        report |= {"residual": result.residual, "algorithm": result.algorithm, "regions": result.regions}
    if map_states is not None:
        report["map"] = map_states
    return json.dumps(report)


def _format_result_table(
    result: InferenceResult, evidence: Mapping[str, str], map_states: Mapping[str, str]
) -> str:
    rows = [("Variable", "State", "Probability", "")]
    for name, marginal in result.marginals.items():
        for index, (state, probability) in enumerate(marginal.items()):
            if evidence.get(name) == state:
                annotation = "observed"
            elif map_states.get(name) == state:
                annotation = "best"
            else:
                annotation = ""
            rows.append((name if index == 0 else "", state, _format_probability(probability), annotation))
    accuracy = "exact"
    if isinstance(result, IterativeEstimate) and not result.exact:
        accuracy = f"an estimate; {_describe_inference_outcome(result)}"
    return f"{format_table(rows)}\n\nln Z = {round(result.log_z, 12):z.10g} ({accuracy})"


def _format_probability(probability: float) -> str:
    return f"{probability:.6f}" if probability == 0 or probability >= 1e-4 else f"{probability:.2e}"
