"""One use of a MIMO channel, and each antenna's belief over the constellation, iteration by iteration."""

from typing import Annotated, Literal, Self, override

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from ....common.errors import InputError, error_path
from ....engine.graphs.discrete import Table
from ....exercises.context import EvaluationContext
from ....figures.base import ExportedModel, Figure, Scene, SceneFrame, State, build_state_select
from ....figures.exported_models import export_mimo_channel_use
from ....figures.grid import GridCell, GridPanel
from ....figures.panels import Button, Control, NotePanel, Slider
from ....telecom.mimo import Detector, DetectorMethod, MimoLink
from ....telecom.mimo_channel import Received, simulate_rayleigh_channel
from ....telecom.qam import Modulation, Qam, compute_gray_levels, logs_to_probabilities

MAX_TX_ANTENNAS = 8
MAX_RX_ANTENNAS = 16
MAX_SNR_DB = 40
SEED_COUNT = 10**6
MAX_CELL_INTENSITY = 0.6  # for probability 1; light enough that the cell's text stays legible
CELL_SIZE_BY_MODULATION: dict[Modulation, int] = {"qpsk": 44, "16qam": 35, "64qam": 18}
MODULATION_LABELS = {"qpsk": "QPSK", "16qam": "16-QAM", "64qam": "64-QAM"}
DETECTOR_LABELS = {
    "map": "Exact MAP",
    "zf": "Zero forcing",
    "lmmse": "LMMSE",
    "bp": "BP",
    "ep": "EP",
}

Snr = Annotated[int, Field(ge=0, le=MAX_SNR_DB)]
Seed = Annotated[int, Field(ge=0, lt=SEED_COUNT)]


class ConstellationState(State):
    """The student's changes to the settings of the same names. None keeps the author's value."""

    detector: DetectorMethod | None = None
    modulation: Modulation | None = None
    snr: Snr | None = None
    seed: Seed | None = None


class ConstellationFigure(Figure[ConstellationState]):
    """A detector's beliefs about the symbols of one channel use. The student steps through its iterations."""

    type: Literal["constellation"] = "constellation"
    tx: int = Field(4, ge=1, le=MAX_TX_ANTENNAS)
    """The transmit antennas."""
    rx: int = Field(4, ge=1, le=MAX_RX_ANTENNAS)
    """The receive antennas."""
    detector: DetectorMethod = "ep"
    """The detector, at first."""
    modulation: Modulation = "16qam"
    """The constellation, at first."""
    snr: Snr = 20
    """Nt·Es/N0 in whole dB, at first."""
    seed: Seed = 0
    """Chooses the first symbols, channel and noise."""

    @model_validator(mode="after")
    def _validate_detector(self) -> Self:
        with error_path("detector"):
            self._build_link(self.detector)
        return self

    def _apply_state(self, state: ConstellationState) -> Self:
        return self.model_copy(update=state.model_dump(exclude_none=True))

    def _build_link(self, method: DetectorMethod) -> MimoLink:
        return MimoLink(self.tx, self.rx, Qam(self.modulation), Detector(method))

    @override
    def build_scene(self, context: EvaluationContext, state: ConstellationState) -> Scene:
        settings = self._apply_state(state)
        controls: list[Control] = [
            build_state_select("Detector", "detector", DETECTOR_LABELS, settings.detector),
            build_state_select("Modulation", "modulation", MODULATION_LABELS, settings.modulation),
            Slider("SNR (dB)", ("set", "snr"), 0, MAX_SNR_DB, 1, settings.snr),
            Button("New channel", ("set", "seed", str((settings.seed + 1) % SEED_COUNT))),
        ]
        try:
            link = settings._build_link(settings.detector)
        except InputError as error:
            return Scene([NotePanel([str(error)], "warning", aria_live=True)], controls)
        qam = link.qam
        transmitted, received = settings._simulate_channel_use(qam)
        messages = [np.zeros((1, self.tx, qam.point_count)), *link.detector.iterates(qam, received)]
        beliefs = logs_to_probabilities(np.concatenate(messages))

        def build_frame(step: int) -> SceneFrame:
            decisions = beliefs[step].argmax(1) if step else transmitted
            grids = [
                _build_belief_grid(qam, antenna, belief, transmitted[antenna], decisions[antenna])
                for antenna, belief in enumerate(beliefs[step])
            ]
            if not step:
                return SceneFrame(
                    "Step 0. Before the samples are used, all points are equally likely.", grids
                )
            progress = f"iteration {step} of {len(beliefs) - 1}" if len(beliefs) > 2 else "its only step"
            return SceneFrame(
                f"Step {step}. {DETECTOR_LABELS[settings.detector]}, {progress}: "
                f"{(decisions == transmitted).sum()} of {self.tx} symbols right.",
                grids,
            )

        return Scene(
            main_panels=[],
            controls=controls,
            step_count=len(beliefs) - 1,
            build_frame=build_frame,
            help="Each cell is a point, with its belief in per cent: real part across, imaginary part up. "
            "A solid outline marks the point sent, and a dashed one a wrong decision. "
            "The SNR is that at each receive antenna, counting all the transmit antennas.",
        )

    @override
    def export_model(self, context: EvaluationContext, state: ConstellationState) -> ExportedModel:
        settings = self._apply_state(state)
        qam = Qam(settings.modulation)
        _, received = settings._simulate_channel_use(qam)
        model, description, _ = export_mimo_channel_use(qam, received)
        return ExportedModel(model, f"The figure's channel and samples, {description}.")

    def _simulate_channel_use(self, qam: Qam) -> tuple[NDArray[np.intp], Received]:
        """Return the transmitted labels and what is received. H and the noise depend only on `seed`."""
        rng = np.random.default_rng(self.seed)
        transmitted = (rng.random(self.tx) * qam.point_count).astype(int)
        return transmitted, simulate_rayleigh_channel(qam.points[transmitted][None], self.rx, self.snr, rng)


def _build_belief_grid(qam: Qam, antenna: int, belief: Table, transmitted: int, decision: int) -> GridPanel:
    """Draw one antenna's belief as a heat map. `transmitted` and `decision` are labels of points."""
    levels = compute_gray_levels(qam.bits_per_symbol // 2)

    def build_cell(real_index: int, imaginary_index: int) -> GridCell:
        label = real_index * len(levels) + imaginary_index
        probability = float(belief[label])
        point = f"{levels[real_index]:g}{levels[imaginary_index]:+g}j"
        description = f"{point}, bits {label:0{qam.bits_per_symbol}b}: {probability:.4f}"
        text = f"{100 * probability:.0f}" if probability > 0.005 else ""
        intensity = MAX_CELL_INTENSITY * probability**0.5
        if label == transmitted:
            return GridCell(f"{description}, sent", text, intensity, "focus")
        if label == decision:
            return GridCell(f"{description}, decided wrongly", text, intensity, "wrong")
        return GridCell(description, text, intensity, "")

    ascending = np.argsort(levels).tolist()
    rows = [[build_cell(real, imaginary) for real in ascending] for imaginary in reversed(ascending)]
    return GridPanel(f"Antenna {antenna + 1}", rows, "heat", cell_size=CELL_SIZE_BY_MODULATION[qam.name])
