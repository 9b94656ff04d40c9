"""A workbench for web-agent memory. Names load on first use, so the import itself is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .agent.loop import Agent as Agent

__version__ = "0.1.0"

_EXPORTS = {
    "records": "Action Element Episode Item Move Observation Routine Step Target",
    "errors": "WebmemError",
    "browser": "Browser",
    "models.chat": "ChatModel",
    "models.manual": "ManualModel",
    "models.mind": "Mind",
    "memory.protocol": "Experience Memory Situation",
    "memory.r2d2": "R2D2",
    "memory.sgdr": "SGDR",
    "memory.agmem": "AGMem",
    "memory.agmem.crop": "crop_change",
    "memory.baselines": "ASI AWM CER",
    "agent.loop": "Agent",
    "agent.presets": "preset",
    "agent.sdo": "SDO",
    "suites.task": "Task",
    "suites.catalog": "suite",
    "analysis.alpha": "alpha_sweep",
    "api": "Run load reference study webarena_runs",
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name in ("analysis", "plots"):
        return import_module(f".{name}", __name__)
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOME[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "analysis", "plots"]
