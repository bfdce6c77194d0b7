"""Binary messages and beliefs as LLRs, L = ln(p(0) / p(1)), for authors' formulas."""

from collections.abc import Iterable
from decimal import Decimal

from ...common.errors import InputError, TooLargeError, require_known_name
from ...engine.bp.llr import compute_llr
from ...exercises.context import Quantity, compute_exact_inference, compute_final_messages
from ...models.code import CodeModel
from ...models.model import Model
from ...telecom.decoding import Decoding, decimals
from ...telecom.ldpc import Decoder

MAX_ITERATIONS = 100


def _compute_finite_llr(values: Iterable[Decimal | float]) -> float:
    llr = compute_llr([Decimal(value) for value in values])
    if llr is None or not llr.is_finite():
        raise InputError(
            "A finite LLR needs exactly two states, with neither ruled out. Quote the entries instead.",
            code="non-finite-llr",
        )
    return float(llr)


def compute_exact_llr(model: Model, variable: str) -> float:
    """Compute the LLR of the exact marginal of `variable`."""
    marginals = compute_exact_inference(model.graph).marginals
    require_known_name(variable, model.graph.variables, "variable")
    return _compute_finite_llr(marginals[variable].values())


def compute_belief_llr(model: Model, variable: str) -> float:
    """Compute the LLR of the final sum-product belief of `variable`."""
    algorithm, messages = compute_final_messages(model.graph)
    require_known_name(variable, model.graph.variables, "variable")
    return _compute_finite_llr(algorithm.compute_belief(messages, variable))


def compute_message_llr(model: Model, sender: str, recipient: str) -> float:
    """Compute the LLR of the final sum-product message from `sender` to `recipient`."""
    _, messages = compute_final_messages(model.graph)
    return _compute_finite_llr(messages[model.graph.get_directed_edge(sender, recipient)])


def compute_decoded_llr(model: Model, bit: str, rounds: str) -> float:
    """Compute the posterior LLR of `bit` after `rounds` decoder iterations, without early stopping."""
    code = CodeModel.require(model).code
    graph = model.graph
    require_known_name(bit, graph.variables, "variable")
    if "g1" not in graph.factors or graph.evidence:
        raise InputError(
            "This needs a code with `llrs`, and without `observed`.", code="channel-llrs-required"
        )
    if not (rounds.isdecimal() and len(rounds) < 4 and 1 <= int(rounds) <= MAX_ITERATIONS):
        raise InputError(
            f"The number of rounds is a whole number from 1 to {MAX_ITERATIONS}, got '{rounds}'.",
            code="invalid-iteration-count",
        )
    channel_llrs = decimals(
        _compute_finite_llr(graph.factors[f"g{k + 1}"].table.tolist()) for k in range(code.n)
    )
    algorithm = Decoding(code, channel_llrs, Decoder(iterations=int(rounds), stop=False))
    run = algorithm.run()
    completed_count = len(run.iteration_end_steps)
    if completed_count < int(rounds):
        raise TooLargeError(
            f"A stepped run of this code has room for {completed_count} rounds. Ask for fewer.",
            code="too-many-iterations",
        )
    return float(algorithm.compute_posterior_llr(run.trace.latest, bit))


# Lesson files use these keys, and error messages show the functions' parameter names.
QUANTITIES: dict[str, Quantity] = {
    "exact_llr": compute_exact_llr,
    "belief_llr": compute_belief_llr,
    "message_llr": compute_message_llr,
    "decoded_llr": compute_decoded_llr,
}
