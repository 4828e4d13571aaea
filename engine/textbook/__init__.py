"""The lessons' algorithms in plain NumPy, written to be read.

Each gives the same numbers as the engine's tuned form, only more slowly. They do not check their arguments.
"""

from engine.textbook.bp import bp_beliefs, checkerboard_sweep, flooding_sweep
from engine.textbook.checking import StepCheck, check_bp_sweep, check_gibbs_sweep
from engine.textbook.forward import forward_log_density, forward_step
from engine.textbook.gbp import gbp_sweeps
from engine.textbook.gibbs import gibbs_sweep
from engine.textbook.lattice import black_squares, deliver, neighbour_sums, sigmoid
from engine.textbook.mean_field import mean_field_sweep
from engine.textbook.windows import window_factors

__all__ = [
    "StepCheck",
    "black_squares",
    "bp_beliefs",
    "check_bp_sweep",
    "check_gibbs_sweep",
    "checkerboard_sweep",
    "deliver",
    "flooding_sweep",
    "forward_log_density",
    "forward_step",
    "gbp_sweeps",
    "gibbs_sweep",
    "mean_field_sweep",
    "neighbour_sums",
    "sigmoid",
    "window_factors",
]
