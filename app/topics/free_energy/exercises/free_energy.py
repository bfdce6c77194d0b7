"""Exercises on the Gibbs and Bethe entropies and free energies of randomly generated beliefs."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import ClassVar, Literal, NamedTuple, override

import numpy as np

from ....common.errors import TooLargeError
from ....engine.bp.derivation import Operand
from ....engine.bp.free_energy import FreeEnergy, RegionBelief, build_bethe_terms, compute_region_free_energy
from ....engine.bp.variational import compute_joint_table, marginalize_belief
from ....engine.graphs.discrete import FactorGraph, Table
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.base import Hint, Problem, ProblemInputs, ToleranceSetting
from ....exercises.derivation_latex import ZERO_WIDTH_SPACE, format_name
from ....exercises.graph_exercise import ModelExercise, get_table_operands
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_number
from ....models.model import Model

SAMPLE_COUNT = 10  # beliefs are sample frequencies, so they are multiples of 0.1 and consistent
MAX_BELIEF_ENTRIES = 64


class FreeEnergyTerm(NamedTuple):
    """One belief's term in the sums: its counting number, and its own energy and entropy."""

    belief: Operand
    counting_number: float
    free_energy: FreeEnergy
    weights: Sequence[float]  # the product of its factors at each entry, if it has factors


class _SampledBeliefExercise(ModelExercise):
    """An exercise whose beliefs are the marginals of sampled configurations, stored as the focus."""

    uses_bethe_approximation: ClassVar[bool]
    includes_energy: ClassVar[bool]  # whether the free energy is asked for, or only the entropy

    tolerance: ToleranceSetting = Tolerance()
    """How far off the answer may be: absolute, or relative with %."""

    @property
    @override
    def has_random_target(self) -> bool:
        return True

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        scopes = (
            [factor.scope for factor in graph.factors.values()]
            if self.uses_bethe_approximation
            else [tuple(graph.variables)]
        )
        if sum(map(graph.count_entries, scopes)) > MAX_BELIEF_ENTRIES:
            raise TooLargeError(
                f"Beliefs to work from by hand are limited to {MAX_BELIEF_ENTRIES} entries. "
                "Use a smaller model.",
                code="too-many-belief-entries",
                key_path=("model",),
            )
        joint = marginalize_belief(graph, compute_joint_table(graph), sorted(graph.variables))
        support = np.argwhere(joint).tolist()
        samples = rng.choices(support, [rng.expovariate(1) for _ in support], k=SAMPLE_COUNT)
        focus = tuple(sorted(" ".join(map(str, state_indices)) for state_indices in samples))
        return [focus] if len(support) > 1 else []

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        graph = model.graph
        regions = self._build_regions(graph, _compute_empirical_belief(graph, focus))
        terms = [_build_free_energy_term(graph, name, region) for name, region in regions.items()]
        total = compute_region_free_energy(graph, regions.values())
        label = "F" if self.includes_energy else "H"
        if self.uses_bethe_approximation:
            label += "_B"
            quantity_name = "Bethe free energy" if self.includes_energy else "Bethe entropy"
            subject = "these beliefs"
            variable_terms = terms[len(graph.factors) :]
        else:
            quantity_name = "Gibbs free energy" if self.includes_energy else "entropy"
            subject = "this belief"
            variable_terms = []
        tables = get_table_operands(graph) if self.includes_energy else ()
        beliefs = [term.belief for term in terms if term.belief.scope]
        return Problem(
            prompt=f"Compute the {quantity_name} ${label}$ of {subject}.",
            note="Use natural logarithms, and take 0 ln 0 = 0.",
            answer_key=NumbersKey(
                right=(total.value if self.includes_energy else total.entropy,),
                tolerance=self.tolerance,
                mistakes=tuple(self._generate_mistakes(total, variable_terms)),
                labels=(label,),
                spoken=(quantity_name,),
            ),
            hints=(
                Hint("The rule", self._format_rule()),
                Hint("With the numbers in", self._format_terms(terms, show_results=False)),
            ),
            solution="\n\n".join(
                [self._format_terms(terms, show_results=True), *self._format_totals(terms, total)]
            ),
            inputs=ProblemInputs(model, (*tables, *beliefs)),
        )

    def _build_regions(self, graph: FactorGraph, joint_belief: Table) -> dict[str, RegionBelief]:
        """Build the Bethe regions, factors first, or else one region that holds the whole graph."""
        if not self.uses_bethe_approximation:
            return {"trial": (tuple(graph.variables), tuple(graph.factors), 1, joint_belief)}
        scopes = {name: factor.scope for name, factor in graph.factors.items()} | {
            name: (name,) for name in graph.variables
        }
        beliefs = {name: marginalize_belief(graph, joint_belief, scopes[name]) for name in scopes}
        return dict(zip(scopes, build_bethe_terms(graph, beliefs), strict=True))

    def _format_rule(self) -> str:
        entropy = r"A belief's entropy is $H(b) = -\sum_x b(x) \ln b(x)$."
        if self.uses_bethe_approximation:
            entropy += (
                " Add the entropies of the factors' beliefs. Then take away each variable's, $d - 1$ times "
                "if it has $d$ factors."
            )
        if not self.includes_energy:
            return entropy
        energy = (
            r"add $-\sum b_a \ln f_a$ over the factors"
            if self.uses_bethe_approximation
            else r"average $-\ln(\text{weight})$ under the belief"
        )
        return f"The free energy is $U - H$. For $U$, {energy}. {entropy}"

    def _format_terms(self, terms: Sequence[FreeEnergyTerm], *, show_results: bool) -> str:
        """Format each belief's own energy and entropy as a Markdown list."""
        lines = []

        def add_line(symbol: str, belief: Operand, log_arguments: Sequence[float], result: float) -> None:
            summands = [
                rf"- {format_number(probability)} \ln {format_number(argument)}"
                for probability, argument in zip(map(float, belief.values), log_arguments, strict=True)
                if probability
            ]
            pieces = [f"{symbol}({format_name(belief)}) = {summands[0]}", *summands[1:]]
            if show_results:
                pieces.append(f"= {format_number(result)}")
            lines.append(f"- {_format_wrappable_equation(*pieces)}")

        for term in terms:
            if not term.counting_number:
                continue
            if self.includes_energy and term.weights:
                add_line("U", term.belief, term.weights, term.free_energy.energy)
            add_line("H", term.belief, list(map(float, term.belief.values)), term.free_energy.entropy)
        return "\n".join(lines)

    def _format_totals(self, terms: Sequence[FreeEnergyTerm], total: FreeEnergy) -> Iterator[str]:
        if self.uses_bethe_approximation:
            energies = [_format_signed_term(term.free_energy.energy) for term in terms if term.weights]
            entropies = [
                _format_signed_term(term.free_energy.entropy, term.counting_number)
                for term in terms
                if term.counting_number
            ]
            if self.includes_energy and energies:
                yield _format_sum("U", energies, total.energy)
            if entropies:
                yield _format_sum("H_B", entropies, total.entropy)
        if self.includes_energy:
            yield _format_wrappable_equation(
                "F_B = U - H_B" if self.uses_bethe_approximation else "F = U - H",
                f"= {format_number(total.energy)} {_format_signed_term(-total.entropy)}",
                f"= {format_number(total.value)}",
            )

    def _generate_mistakes(
        self, total: FreeEnergy, variables: Sequence[FreeEnergyTerm]
    ) -> Iterator[NumericMistake]:
        energy, entropy = total

        def compute_answer(energy: float, entropy: float) -> list[float]:
            return [energy - entropy if self.includes_energy else entropy]

        yield build_numeric_mistake(
            "flipped-the-entropy",
            compute_answer(energy, -entropy),
            r"Your entropy has the wrong sign. It is *minus* $\sum b \ln b$"
            + (
                ", and the free energy takes it away: $U - H$."
                if self.includes_energy
                else ", since each logarithm is negative."
            ),
        )
        for base in (2, 10):
            feedback = (
                f"You took logarithms to base {base}. Use $\\ln$ throughout, so that the answer is in nats."
            )
            yield build_numeric_mistake(
                f"used-base-{base}",
                compute_answer(energy / math.log(base), entropy / math.log(base)),
                feedback,
            )
        if self.includes_energy and energy:
            feedback = "Your entropy is in bits and your energy in nats. Use $\\ln$ for both."
            yield build_numeric_mistake(
                "used-base-2", compute_answer(energy, entropy / math.log(2)), feedback
            )
            feedback = (
                r"Your energy has the wrong sign. It is *minus* $\ln f$: a large weight is a low energy."
            )
            yield build_numeric_mistake("flipped-the-energy", compute_answer(-energy, entropy), feedback)
        if self.uses_bethe_approximation:
            yield build_numeric_mistake(
                "used-d-for-d-minus-1",
                compute_answer(energy, entropy - sum(term.free_energy.entropy for term in variables)),
                "You took away each variable's entropy $d$ times. Its $d$ factors count it $d$ times, and "
                "it should count once, so take it away $d - 1$ times.",
            )
        if shared_variables := [term for term in variables if term.counting_number]:
            yield build_numeric_mistake(
                "forgot-the-correction",
                compute_answer(
                    energy,
                    entropy
                    - sum(term.counting_number * term.free_energy.entropy for term in shared_variables),
                ),
                "You added the factors' entropies and stopped. A variable in $d$ factors has then been "
                "counted $d$ times, so take its entropy away $d - 1$ times.",
                *(term.belief.names[0] for term in shared_variables),
            )


class EntropyExercise(_SampledBeliefExercise):
    """The student computes the entropy of a belief over all of a small model's configurations."""

    uses_bethe_approximation: ClassVar[bool] = False
    includes_energy: ClassVar[bool] = False
    type: Literal["entropy"] = "entropy"


class GibbsFreeEnergyExercise(_SampledBeliefExercise):
    """The student computes the Gibbs free energy, from the tables and a belief over all configurations."""

    uses_bethe_approximation: ClassVar[bool] = False
    includes_energy: ClassVar[bool] = True
    type: Literal["gibbs-free-energy"] = "gibbs-free-energy"


class BetheEntropyExercise(_SampledBeliefExercise):
    """The student computes Bethe's entropy from the beliefs of the factors and the variables."""

    uses_bethe_approximation: ClassVar[bool] = True
    includes_energy: ClassVar[bool] = False
    type: Literal["bethe-entropy"] = "bethe-entropy"


class BetheFreeEnergyExercise(_SampledBeliefExercise):
    """The student computes the Bethe free energy, from the tables and the beliefs."""

    uses_bethe_approximation: ClassVar[bool] = True
    includes_energy: ClassVar[bool] = True
    type: Literal["bethe-free-energy"] = "bethe-free-energy"


def _compute_empirical_belief(graph: FactorGraph, samples: Sequence[str]) -> Table:
    """Return the samples' frequencies. A sample's state indices are in order of sorted variable name."""
    counts = np.zeros(compute_joint_table(graph).shape)
    for sample in samples:
        state_indices = dict(zip(sorted(graph.variables), map(int, sample.split()), strict=True))
        counts[tuple(state_indices[name] for name in graph.variables)] += 1
    return counts / len(samples)


def _build_free_energy_term(graph: FactorGraph, name: str, region: RegionBelief) -> FreeEnergyTerm:
    variables, factors, counting_number, belief = region
    probabilities = tuple(Decimal(f"{probability:.6g}") for probability in np.ravel(belief))
    weights = np.ones(np.shape(belief))
    for factor in factors:
        weights = weights * graph.factors[factor].expand_to_scope(variables)
    return FreeEnergyTerm(
        Operand("belief", (name,), variables, probabilities),
        counting_number,
        compute_region_free_energy(graph, [(variables, factors, 1, belief)]),
        weights.ravel().tolist() if factors else [],
    )


def _format_signed_term(value: float, coefficient: float = 1) -> str:
    multiple = "" if abs(coefficient) == 1 else rf"{abs(coefficient):g} \cdot "
    return f"{'-' if coefficient * value < 0 else '+'} {multiple}{format_number(abs(value))}"


def _format_sum(symbol: str, signed_terms: Sequence[str], total: float) -> str:
    first, *rest = signed_terms
    return _format_wrappable_equation(
        f"{symbol} = {first.removeprefix('+')}", *rest, f"= {format_number(total)}"
    )


def _format_wrappable_equation(first: str, *rest: str) -> str:
    """Format an equation that may wrap between its pieces."""
    return ZERO_WIDTH_SPACE.join([f"${first}$", *(f"${{}} {piece}$" for piece in rest)])
