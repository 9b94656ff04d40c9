"""AGMem: action-grounded visual memory."""

from .bank import VisualEntry
from .memory import AGMem

__all__ = ["AGMem", "VisualEntry"]
