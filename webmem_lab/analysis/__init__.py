"""Tables in, tables out: statistics, sweeps, failure labels and claims."""

from ..lazy import lazy_exports

_EXPORTS = {
    "evidence": "provenance",
}
__all__, __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)
