"""The maths of Lattice Tutor."""
