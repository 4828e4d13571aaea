"""Two-dimensional channels with memory."""
