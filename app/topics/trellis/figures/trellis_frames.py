"""The frames of the trellis figure: the overlay and the arithmetic at each step of a decoder."""

from typing import Literal, override

from ....figures.base import SceneFrame
from ....figures.panels import NotePanel, Panel, TablePanel, TableRow
from ....markup.notation import format_symbol
from ....telecom.trellis import TrellisPosterior
from ....telecom.trellis_rules import combine_metrics
from ..decoded import DecodedTrellis, are_metrics_tied
from .trellis_panel import TrellisOverlayBuilder

BcjrPhase = Literal["forward", "backward", "decision"]


class TrellisReplay:
    """A decoder's run, in which each step of the figure processes one step of the trellis."""

    def __init__(self, decoded: DecodedTrellis, step_count: int) -> None:
        self.decoded = decoded
        self.step_count = step_count

    def build_frame(self, step: int) -> SceneFrame:
        """Build the frame for `step`. Step 0 explains the drawing."""
        overlay = TrellisOverlayBuilder(self.decoded)
        if step == 0:
            return SceneFrame(
                f"Step 0 of {self.step_count}", [overlay.build_overlay(0), self._build_legend()]
            )
        frame = self.replay_step(overlay, step)
        return frame._replace(status=f"Step {step} of {self.step_count}: {frame.status}")

    def replay_step(self, overlay: TrellisOverlayBuilder, step: int) -> SceneFrame:
        """Annotate `overlay` up to `step`, which is at least 1, and build a frame that describes the step."""
        raise NotImplementedError

    def _build_legend(self) -> NotePanel:
        if self.decoded.is_hidden_markov:
            legend = "Each branch shows the probability of its transition."
        else:
            legend = "Each branch shows its input, and then what it sends. An input of 1 is dashed."
        return NotePanel([f"{legend} {self.decoded.settings.metric_description} Press Step."])


class ViterbiReplay(TrellisReplay):
    """A forward pass of add-compare-select, followed by a traceback."""

    def __init__(self, decoded: DecodedTrellis) -> None:
        super().__init__(decoded, 2 * decoded.step_count)
        self.best_path = decoded.best_path

    @override
    def replay_step(self, overlay: TrellisOverlayBuilder, step: int) -> SceneFrame:
        self._annotate_forward_pass(overlay, step)
        if step <= self.decoded.step_count:
            verb = "add" if self.decoded.settings.uses_log_metrics else "multiply"
            return SceneFrame(
                f"{verb}, compare, select at $t = {step}$",
                [overlay.build_overlay(step), self._build_selection_table(step)],
            )
        t = self.step_count + 1 - step
        self._annotate_traceback(overlay, t)
        note = self._build_result_note() if t == 1 else self._build_traceback_note(t)
        return SceneFrame(f"tracing back through $t = {t}$", [overlay.build_overlay(t), note])

    def _annotate_forward_pass(self, overlay: TrellisOverlayBuilder, step: int) -> None:
        decoded, best_path = self.decoded, self.best_path
        for t in range(min(step, decoded.step_count) + 1):
            for state in decoded.reachable_states[t]:
                text = overlay.format_value(best_path.forward[t, state])
                overlay.annotate_state(t, state, "near" if t == step else "", text)
            if t == 0:
                continue
            for branch in decoded.list_active_branches(t):
                is_survivor = branch in best_path.survivors[t - 1]
                if t == step:
                    text = overlay.format_branch_metric(best_path.metrics[t - 1, branch])
                    overlay.annotate_branch(t, branch, "near" if is_survivor else "blank", text)
                else:
                    overlay.annotate_branch(t, branch, "" if is_survivor else "faded")

    def _annotate_traceback(self, overlay: TrellisOverlayBuilder, current_t: int) -> None:
        decoded, best_path = self.decoded, self.best_path
        for t in range(current_t, decoded.step_count + 1):
            overlay.annotate_branch(t, best_path.branches[t - 1], "near")
            overlay.annotate_state(t, best_path.states[t], "near")
            if t <= decoded.decision_count:
                name = decoded.get_input_name(best_path.inputs[t - 1])
                overlay.annotate_decision(t, name if decoded.is_hidden_markov else f"u = {name}")
        overlay.annotate_state(current_t - 1, best_path.states[current_t - 1], "focus")

    def _build_selection_table(self, t: int) -> TablePanel:
        decoded, best_path = self.decoded, self.best_path
        rows = []
        for state, branches in decoded.group_branches_by_state(t).items():
            for branch, source in branches:
                metrics = best_path.forward[t - 1, source], best_path.metrics[t - 1, branch]
                is_survivor = branch == best_path.survivors[t - 1, state]
                if is_survivor:
                    selection = "keep"
                elif are_metrics_tied(sum(metrics), best_path.forward[t, state]):
                    selection = "tie"
                else:
                    selection = ""
                cells = _wrap_in_math(
                    decoded.format_state_name(state),
                    decoded.format_state_name(source),
                    decoded.format_path_metrics(*metrics),
                    decoded.format_metric(sum(metrics)),
                )
                rows.append(TableRow([*cells, selection], is_survivor))
        operation = "Path + branch" if decoded.settings.uses_log_metrics else "Path × branch"
        return TablePanel(
            "One survivor into each state", ["Into", "From", operation, "Total", "Select"], rows
        )

    def _build_traceback_note(self, t: int) -> NotePanel:
        decoded, best_path = self.decoded, self.best_path
        target = decoded.format_state_name(best_path.states[t])
        source = decoded.format_state_name(best_path.states[t - 1])
        text = f"The survivor into ${target}$ at $t = {t}$ came from ${source}$"
        text += "." if decoded.is_hidden_markov else f", on the input {best_path.inputs[t - 1]}."
        if t == decoded.step_count:
            reason = "The tail ends every path in" if decoded.trellis.terminated else "No last state beats"
            text = f"{reason} ${target}$, so start there. {text}"
        return NotePanel([text])

    def _build_result_note(self) -> NotePanel:
        decoded, best_path = self.decoded, self.best_path
        inputs = decoded.format_input_sequence(best_path.inputs.tolist())
        metric = decoded.format_metric(best_path.metric)
        lines = [f"The best path gives {inputs}. Its {decoded.metric_noun} is ${metric}$."]
        # A unique best path has exactly one branch of maximal max-marginal in each step.
        optimal_branch_count = sum(
            are_metrics_tied(max_marginal, best_path.metric)
            for max_marginal in decoded.max_product_posterior.branch_log_weights.flat
        )
        if optimal_branch_count > decoded.step_count:
            lines.append("Another path ties with it, so this choice is arbitrary.")
        greedy_inputs = decoded.format_input_sequence(
            [decoded.find_greedy_input(t) for t in range(1, decoded.step_count + 1)]
        )
        if greedy_inputs != inputs:
            lines.append(
                f"Following the leader at each step, with no traceback, would have given {greedy_inputs}."
            )
        return NotePanel(lines, "good", "Done.")


class BcjrReplay(TrellisReplay):
    """A forward recursion, a backward recursion, and then one decision at each step."""

    def __init__(self, decoded: DecodedTrellis, posterior: TrellisPosterior) -> None:
        super().__init__(decoded, 2 * decoded.step_count + decoded.decision_count)
        self.posterior = posterior

    @override
    def replay_step(self, overlay: TrellisOverlayBuilder, step: int) -> SceneFrame:
        length = self.decoded.step_count
        panels: list[Panel]
        if step <= length:
            t = step
            self._annotate_metrics(overlay, "forward", t)
            status, panels = rf"forward values $\alpha_{{{t}}}$", [self._build_recursion_table(t, False)]
        elif step <= 2 * length:
            t = 2 * length + 1 - step
            self._annotate_metrics(overlay, "backward", t)
            status, panels = rf"backward values $\beta_{{{t - 1}}}$", [self._build_recursion_table(t, True)]
        else:
            t = step - 2 * length
            self._annotate_metrics(overlay, "decision", t)
            self._annotate_decisions(overlay, t)
            status = f"deciding ${format_symbol(self.decoded.get_variable_name(t))}$"
            panels = self._build_decision_panels(t)
        return SceneFrame(status, [overlay.build_overlay(t), *panels])

    def _annotate_metrics(self, overlay: TrellisOverlayBuilder, phase: BcjrPhase, current_t: int) -> None:
        """Show each α and β computed so far, and highlight the states and branches of step `current_t`."""
        decoded, posterior = self.decoded, self.posterior
        last_alpha_time = current_t if phase == "forward" else decoded.step_count
        first_beta_time = {"forward": decoded.step_count + 1, "backward": current_t - 1, "decision": 0}[phase]
        highlighted_time = current_t - 1 if phase == "backward" else current_t
        # A decision uses the states of a hidden Markov model, and the branches of a code.
        highlights_states = phase != "decision" or decoded.is_hidden_markov
        highlights_branches = phase != "decision" or not decoded.is_hidden_markov
        for t in range(last_alpha_time + 1):
            style = "near" if highlights_states and t == highlighted_time else ""
            for state in decoded.reachable_states[t]:
                metrics = [posterior.forward[t, state]]
                if t >= first_beta_time:
                    metrics.append(posterior.backward[t, state])
                overlay.annotate_state(t, state, style, "\n".join(map(overlay.format_value, metrics)))
            if t == 0:
                continue
            for branch in decoded.list_active_branches(t):
                if highlights_branches and t == current_t:
                    text = overlay.format_branch_metric(posterior.metrics[t - 1, branch])
                    overlay.annotate_branch(t, branch, "near", text)
                else:
                    overlay.annotate_branch(t, branch, "blank")

    def _annotate_decisions(self, overlay: TrellisOverlayBuilder, current_t: int) -> None:
        decoded, posterior = self.decoded, self.posterior
        for t in range(1, current_t + 1):
            if decoded.is_hidden_markov:
                state = decoded.find_most_likely_input(posterior, t)
                text = f"{decoded.get_input_name(state)} {posterior.probabilities[t, state]:.3f}"
            else:
                text = f"L = {overlay.format_value(posterior.llrs[t - 1])}"
            overlay.annotate_decision(t, text)

    def _build_recursion_table(self, t: int, backward: bool) -> TablePanel:
        decoded, posterior = self.decoded, self.posterior
        state_metrics = posterior.backward if backward else posterior.forward
        input_time, output_time = (t, t - 1) if backward else (t - 1, t)
        rows = []
        for state, branches in decoded.group_branches_by_state(t, backward).items():
            terms = [
                decoded.format_path_metrics(
                    state_metrics[input_time, other_state], posterior.metrics[t - 1, branch]
                )
                for branch, other_state in branches
            ]
            cells = _wrap_in_math(
                decoded.format_state_name(state),
                decoded.format_combined_terms(terms, posterior.maximize),
                decoded.format_metric(state_metrics[output_time, state]),
            )
            rows.append(TableRow(cells))
        if backward:
            header = ["State", "Branches out", rf"$\beta_{{{output_time}}}$"]
            return TablePanel("Backward values are the lower numbers", header, rows)
        return TablePanel("Forward values", ["State", "Branches in", rf"$\alpha_{{{output_time}}}$"], rows)

    def _build_decision_panels(self, t: int) -> list[Panel]:
        decoded = self.decoded
        panels: list[Panel] = (
            [self._build_state_posterior_table(t)] if decoded.is_hidden_markov else self._build_llr_panels(t)
        )
        if t == decoded.decision_count:
            decisions = [decoded.find_most_likely_input(self.posterior, time) for time in range(1, t + 1)]
            comparison = (
                f"Deciding each one on its own gives {decoded.format_input_sequence(decisions)}. "
                f"Viterbi gives {decoded.format_input_sequence(decoded.best_path.inputs.tolist())}."
            )
            panels.append(NotePanel([comparison], "good", "Done."))
        return panels

    def _build_state_posterior_table(self, t: int) -> TablePanel:
        decoded, posterior = self.decoded, self.posterior
        best_state = decoded.find_most_likely_input(posterior, t)
        rows = []
        for state in decoded.reachable_states[t]:
            metrics = posterior.forward[t, state], posterior.backward[t, state]
            cells = _wrap_in_math(
                decoded.format_state_name(state),
                decoded.format_path_metrics(*metrics),
                decoded.format_metric(sum(metrics)),
            )
            rows.append(TableRow([*cells, f"{posterior.probabilities[t, state]:.4f}"], state == best_state))
        caption = (
            "Max-marginals, which are not probabilities" if posterior.maximize else "Posterior probabilities"
        )
        return TablePanel(caption, ["State", r"$\alpha \cdot \beta$", "Total", "Share"], rows)

    def _build_llr_panels(self, t: int) -> list[Panel]:
        decoded, posterior = self.decoded, self.posterior
        branch_totals = posterior.branch_log_weights[t - 1].tolist()
        active_branches = decoded.list_active_branches(t)
        rows, bit_totals = [], []
        for bit in (0, 1):
            branches = [branch for branch in active_branches if decoded.trellis.inputs[branch] == bit]
            bit_totals.append(combine_metrics(branch_totals, branches, posterior.maximize))
            for branch in branches:
                source, target = decoded.get_branch_endpoints(branch)
                alpha, beta = posterior.forward[t - 1, source], posterior.backward[t, target]
                cells = _wrap_in_math(
                    str(bit),
                    decoded.format_transition(branch),
                    decoded.format_path_metrics(alpha, posterior.metrics[t - 1, branch], beta),
                    decoded.format_metric(branch_totals[branch]),
                )
                rows.append(TableRow(cells, posterior.maximize and branch_totals[branch] == bit_totals[bit]))
        reduction = "Take the largest total" if posterior.maximize else r"Take $\ln \sum e^{\text{total}}$"
        difference = decoded.format_path_metrics(bit_totals[0], -bit_totals[1])
        equation = f"L(u_{{{t}}}) = {difference} = {decoded.format_metric(posterior.llrs[t - 1])}"
        header = ["Input", "Branch", r"$\alpha + \gamma + \beta$", "Total"]
        return [
            TablePanel("Every branch of this step", header, rows),
            NotePanel([f"{reduction} for the input 0, and subtract that for 1: ${equation}$."]),
        ]


def _wrap_in_math(*expressions: str) -> list[str]:
    return [f"${expression}$" for expression in expressions]
