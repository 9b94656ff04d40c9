"""Failures of the machinery. An agent's own mistakes are not exceptions: they come back as observations."""


class WebmemError(Exception):
    """Something that the user can put right. The message names the cause."""


class BrowserError(WebmemError):
    """The browser, a tab or the site behind it is gone."""


class ModelError(WebmemError):
    """A model's server gave no usable reply."""


class ModelSetupError(ModelError):
    """A bad key or an unknown model: every further call would fail in the same way."""
