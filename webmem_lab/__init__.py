"""A workbench for web-agent memory. Names load on first use, so the import itself is instant."""

from typing import TYPE_CHECKING

from .lazy import lazy_exports

if TYPE_CHECKING:
    from .agent.loop import Agent as Agent

__version__ = "0.1.0"

_EXPORTS = {
    "records": "Action Element Episode Item Move Observation Routine Step Target",
    "errors": "WebmemError",
    "exercises": "check",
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
    "suites.task": "End Task",
    "suites.catalog": "suite",
    "analysis.alpha": "alpha_sweep",
    "api": "Run load reference study webarena_runs",
}
__all__, __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS, subpackages=("analysis", "plots"))
