"""Failures of the machinery. An agent's own mistakes are not exceptions: they come back as observations."""

from numbers import Integral
from typing import Any


class WebmemError(Exception):
    """Something that the user can put right. The message names the cause."""


class BrowserError(WebmemError):
    """The browser, a tab or the site behind it is gone."""


class ModelError(WebmemError):
    """A model's server gave no usable reply."""


class ModelSetupError(ModelError):
    """A bad key or an unknown model: every further call would fail in the same way."""


def whole_number(what: str, value: Any, least: int = 1) -> int:
    """A count that a user gave, or a ValueError that names it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{what} must be a whole number, {least} or more, not {value!r}.")
    return int(value)
