"""Tables in, tables out: statistics, sweeps, failure labels and claims."""

from ..lazy import lazy_exports

_EXPORTS = {
    "wayfinding": "route_finding route_summary",
    "alpha": "alpha_sweep group_by_wording",
    "evidence": "provenance",
}
__all__, __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)
