"""What the subjects share, and users need not know: checks, compiling, cores, random numbers and vectors."""
