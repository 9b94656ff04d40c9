"""A workbench for web-agent memory. Names load on first use, so the import itself is instant."""

from .lazy import lazy_exports

__version__ = "0.1.0"

_EXPORTS = {
    "api": "study load reference webarena_runs Run",
    "agent.loop": "Agent",
    "agent.presets": "preset",
    "models.chat": "ChatModel",
    "models.manual": "ManualModel",
    "memory.r2d2": "R2D2",
    "memory.sgdr": "SGDR",
    "memory.agmem": "AGMem",
    "memory.agmem.crop": "crop_change",
    "memory.baselines": "ASI AWM CER",
    "agent.sdo": "SDO",
    "memory.protocol": "Memory Situation Experience",
    "models.mind": "Mind",
    "suites.task": "End Task",
    "suites.catalog": "suite",
    "analysis.alpha": "alpha_sweep",
    "browser": "Browser",
    "records": "Episode Step Move Action Target Observation Element Item Routine",
    "errors": "WebmemError",
    "exercises": "check",
}
__all__, __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS, subpackages=("analysis", "plots"))
