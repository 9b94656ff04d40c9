"""Tables in, tables out: statistics, sweeps, failure labels and claims."""

from ..lazy import lazy_exports

_EXPORTS = {
    "filtering": "filter_recall signal_rates through",
    "observing": "observation_costs observation_study observation_summary observed_moves signal_quality",
    "visual": "crop_quality visual_retrieval",
    "wayfinding": "route_finding route_summary",
    "alpha": "alpha_sweep group_by_wording",
    "accounting": "cost_by_role item_lives matched_budget",
    "claims": "scoreboard",
    "comparison": "compare judge_agreement success_rates",
    "evidence": "provenance published",
    "exports": "export_table",
    "failures": "episodes_behind failure_flow failure_rates failure_shifts with_labels",
    "labels": "correct_labels label_agreement label_failures",
    "intervals": "mean_interval rate_interval tasks_needed",
}
__all__, __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)
