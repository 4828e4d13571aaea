"""One figure of a run as a file: GIF, SVG, PDF, PNG or CSV. See docs/figures.md."""

from lessons.kit.files.saving import save

__all__ = ["save"]
