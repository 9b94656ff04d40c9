"""Tables in, figures out; the episode viewer; the report."""

from ..lazy import lazy_exports

_EXPORTS = {
    "style": "colour colours figure save stamp",
}
__all__, __getattr__, __dir__ = lazy_exports(__name__, _EXPORTS)
