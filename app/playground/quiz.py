"""Generate exercises on a playground model that are small enough to solve by hand."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, cast

from ..common.errors import InputError
from ..course.exercise_set import ExerciseSet
from ..course.outline import parse_outline
from ..engine.gaussian.graph import GaussianGraph
from ..engine.graphs.discrete import DirectedEdge, FactorGraph
from ..exercises.base import Exercise
from ..exercises.graph_exercise import ModelExercise
from ..figures.problem_panels import MAX_DRAWN_NODES
from ..markup.blocks import Block
from ..markup.notation import MathMLConverter
from ..models.serialization import YamlData
from .document import MODEL_NAME, ModelDocument
from .quiz_cost import choose_affordable_target, has_converged_messages
from .statistics import compute_graph_statistics

MAX_QUIZ_EDGES = 400
# Each draw runs inference on the whole graph, so larger graphs get fixed targets.
MAX_RANDOMIZED_QUIZ_EDGES = 40
MAX_CYCLE_EXERCISE_LOOPS = 8
MAX_ENUMERATED_VARIABLES = 4


class _Candidate(NamedTuple):
    """An exercise that the quiz includes if it applies to the model and is small enough."""

    title: str
    settings: YamlData
    is_applicable: bool = True


def _list_candidate_exercises(document: ModelDocument) -> list[_Candidate]:
    graph = document.graph
    methods = document.require_model().supported_methods
    if "bp" not in methods or len(graph.edges) > MAX_QUIZ_EDGES:
        return []
    if isinstance(graph, GaussianGraph):
        return _list_gaussian_candidates(graph)
    return _list_discrete_candidates(graph, is_code="ldpc-decoding" in methods)


def _list_gaussian_candidates(graph: GaussianGraph) -> list[_Candidate]:
    if not has_converged_messages(graph):
        return []
    return [
        _Candidate("From a factor", {"type": "gaussian-message", "sent_by": "factor"}),
        _Candidate("From a variable", {"type": "gaussian-message", "sent_by": "variable"}),
        _Candidate("A belief", {"type": "gaussian-belief"}),
    ]


def _list_discrete_candidates(graph: FactorGraph, is_code: bool) -> list[_Candidate]:
    statistics = compute_graph_statistics(graph)
    is_drawable = len(graph.neighbors) <= MAX_DRAWN_NODES
    is_forest = not statistics.loop_count
    has_few_loops = 0 < statistics.loop_count <= MAX_CYCLE_EXERCISE_LOOPS
    is_enumerable = statistics.variable_count <= MAX_ENUMERATED_VARIABLES

    factor_target: YamlData = {"sent_by": "factor"}
    variable_target: YamlData = {"sent_by": "variable"}
    belief_target: YamlData = {}
    if statistics.edge_count > MAX_RANDOMIZED_QUIZ_EDGES and (edges := _list_interior_edges(graph)):
        first_edge, second_edge = edges[0], edges[1 % len(edges)]
        factor_target = {"from": first_edge.sender, "to": first_edge.recipient}
        variable_target = {"from": second_edge.recipient, "to": second_edge.sender}
        belief_target = {"variable": first_edge.recipient}

    message_type = "message" if is_forest else "loopy-message"
    return [
        _Candidate("Neighbours", {"type": "pick", "what": "neighbours"}, is_drawable),
        _Candidate("A cycle", {"type": "pick", "what": "cycle"}, is_drawable and has_few_loops),
        _Candidate("The syndrome", {"type": "syndrome"}, is_code),
        _Candidate("Which messages can go?", {"type": "ready"}, is_forest),
        _Candidate("From a factor", {"type": message_type} | factor_target),
        _Candidate("From a variable", {"type": message_type} | variable_target),
        _Candidate("A belief", {"type": "belief"} | belief_target),
        _Candidate("Summing out", {"type": "new-factor"}, is_drawable),
        _Candidate("Fill-in", {"type": "fill-in"}, is_drawable and not is_forest),
        _Candidate("An exact marginal", {"type": "marginal"}, is_enumerable),
        _Candidate("The partition function", {"type": "partition"}, is_enumerable),
        _Candidate("The best configuration", {"type": "best"}, is_enumerable),
    ]


def _list_interior_edges(graph: FactorGraph) -> list[DirectedEdge]:
    """Return the factor-to-variable edges that touch no leaf or observed variable, smallest tables first."""
    edges = [
        edge
        for edge in graph.edges
        if all(len(graph.neighbors[node]) > 1 for node in edge) and edge.recipient not in graph.evidence
    ]
    return sorted(edges, key=lambda edge: graph.factors[edge.sender].table.size)


@lru_cache(maxsize=16)
def build_quiz_blocks(document: ModelDocument) -> list[YamlData]:
    """Return a block for each candidate exercise that can generate a small enough problem."""
    blocks: list[YamlData] = []
    for candidate in _list_candidate_exercises(document):
        if not candidate.is_applicable:
            continue
        block = {
            "type": candidate.settings["type"],
            "id": f"quiz-{len(blocks) + 1}",
            "title": candidate.title,
            "model": MODEL_NAME,
        } | candidate.settings
        with suppress(InputError):
            exercise = create_exercise(block)
            if isinstance(exercise, ModelExercise):
                block |= choose_affordable_target(document.context.get_model(MODEL_NAME).graph, exercise)
            create_exercise(block).generate_problem(document.context, "")
            blocks.append(block)
    return blocks


def create_exercise(block: YamlData) -> Exercise:
    """Return the exercise that a block describes."""
    return cast(Exercise, Block.subclasses_by_type[block["type"]].model_validate(block))


@lru_cache(maxsize=16)
def build_exercise_set(document: ModelDocument, set_id: str, include_quiz: bool = True) -> ExerciseSet:
    """Return the model in `document` with its quiz, or with no exercises unless `include_quiz`."""
    blocks = build_quiz_blocks(document) if include_quiz and document.model else []
    anchors = parse_outline({"blocks": blocks}, set_id).anchors
    exercises = dict(zip(anchors, map(create_exercise, blocks), strict=True))
    return ExerciseSet(set_id, document.context, MathMLConverter(), exercises)
