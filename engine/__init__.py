"""The maths of Lattice Tutor. docs/engine.md describes every name below."""

from engine.visibility.calibration import PriorFit, fit_counts, fit_prior, log_pseudo_likelihood, track_prior
from engine.visibility.estimation import ChannelEstimate, estimate_channel, estimate_with_mask, estimate_with_sparsity
from engine.visibility.evidence import antenna_llr, draw_energies, energy_density
from engine.visibility.exact import EXACT_SIDE, exact_mask_posterior
from engine.visibility.inference import TOLERANCE as BELIEF_TOLERANCE
from engine.visibility.inference import final_beliefs, infer_mask, stream_inference
from engine.visibility.mask_files import UPLOAD_LIMIT, read_masks, write_masks
from engine.visibility.near_field import Observation, draw_observation, nmse_db
from engine.visibility.patterns import count_patterns
from engine.visibility.prior import IsingPrior
from engine.visibility.regions import make_region
from engine.visibility.sampling import draw_masks, sample_prior, scatter_masks, stream_prior
from engine.visibility.statistics import mask_statistics
from engine.visibility.theory import (
    BETHE_CRITICAL_COUPLING,
    CRITICAL_COUPLING,
    MEAN_FIELD_CRITICAL_COUPLING,
    bethe_magnetisation,
    mean_field_magnetisation,
    onsager_log_z,
    yang_magnetisation,
)
