"""Tables in, figures out; the episode viewer; the report."""

from ..lazy import lazy_exports

_EXPORTS = {
    "observing": "context_growth filter_curves signal_costs timelines",
    "visual": "crop_sliders crop_strip retrieval_gallery visual_costs visual_quality",
    "graphs": "graph_explorer graph_growth search_steps state_graph",
    "skills": "alpha_curves alpha_slider skill_ranking skill_windows",
    "claims": "scoreboard",
    "failures": "failure_flow failure_rates failure_shifts",
    "results": "costs differences item_life learning_curves published success",
    "style": "colour colours figure save stamp",
}
__all__, __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)
