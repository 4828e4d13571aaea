"""Estimating a near-field channel together with its visibility region."""
