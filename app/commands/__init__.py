"""One module for each command of `lattice-tutor`. Each loads only what it needs, when it runs."""
