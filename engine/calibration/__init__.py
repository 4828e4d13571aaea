"""Learning the prior from measured masks."""
