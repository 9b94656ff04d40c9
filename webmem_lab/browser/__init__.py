"""A real browser: observe a page, act on it, and hear when it changes."""

from .actions import ACTIONS, COORDINATE_ACTIONS
from .browser import Browser
from .chromium import find_chromium

__all__ = ["ACTIONS", "COORDINATE_ACTIONS", "Browser", "find_chromium"]
