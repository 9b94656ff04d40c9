"""Suites by name. Each is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module

from .bundled import BundledSuite
from .switches import Switches
from .task import Suite

BUNDLED = ("admin", "shop", "tracker")
EXTERNAL = {"miniwob": "MiniWoB", "webarena": "WebArena"}
NAMES = (*BUNDLED, *EXTERNAL)


def suite(
    name: str,
    *,
    templates: str | Iterable[str] | None = None,
    split: str = "dev",
    interruptions: bool | str | Iterable[str] = False,
    drift: int | None = None,
) -> Suite:
    """A suite to study. Nothing starts until it is opened.

    `templates` picks templates by name, in that order. Otherwise a bundled site gives those of the `split`: "dev",
    "test" or "all". `interruptions` and `drift` (the position of the first changed task) work on bundled sites.
    """
    if name not in NAMES:
        raise ValueError(f"There is no suite {name!r}. Choose from: {', '.join(NAMES)}.")
    only = None if templates is None else (templates,) if isinstance(templates, str) else tuple(templates)
    switches = Switches(interruptions, drift)
    if name in BUNDLED:
        return BundledSuite(name, only, split, switches)
    if switches.settings() or split != "dev":
        raise ValueError(f"{name} has no splits, interruptions or drift. These suites do: {', '.join(BUNDLED)}.")
    return getattr(import_module(f".{name}", __package__), EXTERNAL[name])(templates=only)
