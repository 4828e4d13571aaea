"""Visibility regions of a large antenna array, under an Ising prior."""
