"""Where things are kept on the user's machine."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """A folder for what can be made or fetched again. `WEBMEM_CACHE` moves it."""
    folder = Path(os.environ.get("WEBMEM_CACHE") or user_cache_path("webmem_lab")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
