"""Curated exports that load on first use, so that importing a package is instant."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazy_exports(
    package: str, exports: Mapping[str, str], subpackages: tuple[str, ...] = ()
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__all__`, `__getattr__` and `__dir__`. `exports` maps each module to its public names.

    No name may be that of a module in the package: once imported, the module would take its place.
    """
    home = {name: module for module, names in exports.items() for name in names.split()}

    def find(name: str) -> Any:
        if name in subpackages:
            return import_module(f".{name}", package)
        if name not in home:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f".{home[name]}", package), name)

    return sorted(home), find, lambda: sorted([*home, *subpackages])
