"""The maths of Lattice Tutor. docs/engine.md describes every name below."""

from engine import textbook
from engine.calibration.fitting import (
    PriorFit,
    StandardErrors,
    fit_counts,
    fit_prior,
    log_pseudo_likelihood,
    track_prior,
)
from engine.calibration.mask_files.limits import UPLOAD_LIMIT
from engine.calibration.mask_files.reading import MaskFiles, read_mask_files, read_masks
from engine.calibration.mask_files.writing import write_masks
from engine.calibration.patterns import count_patterns
from engine.channels.bounds import RateBounds, strip_bounds
from engine.channels.evidence import lone_means
from engine.channels.exact import ExactResult, exact_inference, exact_is_feasible
from engine.channels.factor_graph import FactorResult, factor_bp, stream_factor_bp
from engine.channels.free_energy import FreeEnergies, sample_free_energies
from engine.channels.gaussian import bpsk_rate, gaussian_rate, water_filling_rate
from engine.channels.gbp import GbpResult, gbp
from engine.channels.inputs import Alphabet
from engine.channels.linear import LmmseResult, lmmse, stream_lmmse
from engine.channels.model import Channel, Transmission
from engine.channels.pairwise import PairwiseResult, pairwise_bp
from engine.channels.rate import RateEstimate, information_rate, refine_rates
from engine.estimation.em import (
    ChannelEstimate,
    EstimationStep,
    estimate_channel,
    estimate_with_mask,
    estimate_with_sparsity,
)
from engine.estimation.near_field import NearFieldPath, Observation, draw_observation, nmse_db
from engine.ising.evidence import antenna_llr, draw_energies, energy_density, from_db, snapshot_llr
from engine.ising.exact import EXACT_SIDE, ExactPosterior, exact_mask_posterior
from engine.ising.inference import TOLERANCE as BELIEF_TOLERANCE
from engine.ising.inference import MaskInference, final_beliefs, final_messages, infer_mask, stream_inference
from engine.ising.pilots import MatchedPilots, match_pilots
from engine.ising.prior import IsingPrior
from engine.ising.regions import make_region
from engine.ising.sampling import draw_masks, gibbs_uniforms, sample_prior, scatter_masks, stream_prior
from engine.ising.statistics import MaskStatistics, mask_statistics
from engine.ising.theory import (
    BETHE_CRITICAL_COUPLING,
    CRITICAL_COUPLING,
    MEAN_FIELD_CRITICAL_COUPLING,
    bethe_magnetisation,
    mean_field_magnetisation,
    onsager_log_z,
    yang_magnetisation,
)

__all__ = [
    "BELIEF_TOLERANCE",
    "BETHE_CRITICAL_COUPLING",
    "CRITICAL_COUPLING",
    "EXACT_SIDE",
    "MEAN_FIELD_CRITICAL_COUPLING",
    "UPLOAD_LIMIT",
    "Alphabet",
    "Channel",
    "ChannelEstimate",
    "EstimationStep",
    "ExactPosterior",
    "ExactResult",
    "FactorResult",
    "FreeEnergies",
    "GbpResult",
    "IsingPrior",
    "LmmseResult",
    "MaskFiles",
    "MaskInference",
    "MaskStatistics",
    "MatchedPilots",
    "NearFieldPath",
    "Observation",
    "PairwiseResult",
    "PriorFit",
    "RateBounds",
    "RateEstimate",
    "StandardErrors",
    "Transmission",
    "antenna_llr",
    "bethe_magnetisation",
    "bpsk_rate",
    "count_patterns",
    "draw_energies",
    "draw_masks",
    "draw_observation",
    "energy_density",
    "estimate_channel",
    "estimate_with_mask",
    "estimate_with_sparsity",
    "exact_inference",
    "exact_is_feasible",
    "exact_mask_posterior",
    "factor_bp",
    "final_beliefs",
    "final_messages",
    "fit_counts",
    "fit_prior",
    "from_db",
    "gaussian_rate",
    "gbp",
    "gibbs_uniforms",
    "infer_mask",
    "information_rate",
    "lmmse",
    "log_pseudo_likelihood",
    "lone_means",
    "make_region",
    "mask_statistics",
    "match_pilots",
    "mean_field_magnetisation",
    "nmse_db",
    "onsager_log_z",
    "pairwise_bp",
    "read_mask_files",
    "read_masks",
    "refine_rates",
    "sample_free_energies",
    "sample_prior",
    "scatter_masks",
    "snapshot_llr",
    "stream_factor_bp",
    "stream_inference",
    "stream_lmmse",
    "stream_prior",
    "strip_bounds",
    "textbook",
    "track_prior",
    "water_filling_rate",
    "write_masks",
    "yang_magnetisation",
]
