"""Factor graphs and message passing. Imports are lazy, so that the command line starts quickly."""

lazy from .api import best, eliminate, generalized, infer, propagate
lazy from .common.errors import ImpossibleEvidenceError, InputError, TooLargeError
lazy from .engine.amp import amp, ista
lazy from .engine.bp.loopy import flood
lazy from .engine.exact.elimination import best_order, cliques, plan, triangulated
lazy from .engine.exact.junction_tree import JunctionTree
lazy from .engine.gaussian.graph import GaussianGraph, LinearFactor, linear_model
lazy from .engine.graphs.arrays import FactorArrays
lazy from .engine.graphs.discrete import Factor, FactorGraph
lazy from .engine.kalman import kalman_filter, kalman_smoother
lazy from .engine.networks import from_bayesian_network, from_markov_field
lazy from .engine.state_space import StateSpace
lazy from .formats.code_files import load_code
lazy from .formats.files import load, save
lazy from .telecom.codes import ParityCode
lazy from .telecom.interleavers import qpp_interleaver, random_interleaver
lazy from .telecom.ldpc import Decoder
lazy from .telecom.learning import expectation_maximization
lazy from .telecom.markov import smooth
lazy from .telecom.trellis import (
    bcjr,
    code_observations,
    convolutional_code,
    hidden_markov,
    isi_channel,
    isi_observations,
    viterbi,
)
lazy from .telecom.turbo import TurboCode, TurboDecoder

__all__ = [
    "Decoder",
    "Factor",
    "FactorArrays",
    "FactorGraph",
    "GaussianGraph",
    "ImpossibleEvidenceError",
    "InputError",
    "JunctionTree",
    "LinearFactor",
    "ParityCode",
    "StateSpace",
    "TooLargeError",
    "TurboCode",
    "TurboDecoder",
    "amp",
    "bcjr",
    "best",
    "best_order",
    "cliques",
    "code_observations",
    "convolutional_code",
    "eliminate",
    "expectation_maximization",
    "flood",
    "from_bayesian_network",
    "from_markov_field",
    "generalized",
    "hidden_markov",
    "infer",
    "isi_channel",
    "isi_observations",
    "ista",
    "kalman_filter",
    "kalman_smoother",
    "linear_model",
    "load",
    "load_code",
    "plan",
    "propagate",
    "qpp_interleaver",
    "random_interleaver",
    "save",
    "smooth",
    "triangulated",
    "viterbi",
]
