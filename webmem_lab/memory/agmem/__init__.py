"""AGMem: action-grounded visual memory."""

from .memory import AGMem, VisualEntry

__all__ = ["AGMem", "VisualEntry"]
