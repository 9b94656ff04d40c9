"""Other tools' recordings, as our episodes."""

import gc
import hashlib
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ...errors import WebmemError
from ...records import Episode
from ..datasets import SELECTION
from . import browser_use, browsergym
from .files import read_as

FORMATS = (browsergym.FORMAT, browser_use.FORMAT)
MAX_FOLDER_DEPTH = 6
MAX_FOLDERS = 100_000


def read_episodes(path: str | Path) -> Iterator[Episode]:
    """Every episode at or below the path, one at a time. A damaged one is skipped with a warning."""
    found, problems = _find(Path(path)), []
    for place, read in found:
        try:
            with _collector_paused():
                episode = read(place)
        except (WebmemError, OSError, ValueError, LookupError, TypeError, ArithmeticError, SyntaxError) as error:
            problems.append(str(error) if isinstance(error, WebmemError) else f"{place} cannot be read: {error}")
            warnings.warn(f"Skipped an episode. {problems[-1]}", stacklevel=2)
        else:
            yield episode
    if len(problems) == len(found):
        raise WebmemError(f"No episode in {path} could be imported. {problems[0]}\n{_known_formats()}")


def fingerprint(path: str | Path) -> str:
    """Changes when the recordings do, or the code that reads them. It opens none of the recordings."""
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))
    for place, _ in _find(Path(path)):
        folder = place.parent if place.is_file() else place
        for file in sorted(filter(Path.is_file, [*folder.glob("*"), *folder.glob("screenshots/*")])):
            digest.update(ascii((str(file), file.stat().st_size, file.stat().st_mtime_ns)).encode("ascii"))
    return digest.hexdigest()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pages are many small objects without cycles, and searching them for garbage is over a third of the work."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def _find(path: Path) -> list[tuple[Path, Callable[[Path], Episode]]]:
    path = path.absolute()
    if path.is_file() and path.suffix == ".json":
        return [(path, browser_use.read_episode)]
    if (path / SELECTION).is_file():
        read = partial(browsergym.read_episode, suite=path.name)
        return [(Path(folder), read) for folder in read_as(list[str], path / SELECTION)]
    found: list[tuple[Path, Callable[[Path], Episode]]] = []
    for count, (folder, inner, names) in enumerate(os.walk(path)):
        if count >= MAX_FOLDERS:
            raise WebmemError(f"{path} holds more than the limit of {MAX_FOLDERS:,} folders. Name one inside it.")
        reader = next((module for module in (browsergym, browser_use) if module.holds_episode(names)), None)
        if reader:
            found.append((Path(folder), reader.read_episode))
        # AgentLab puts an underscore before the folder of an episode that it ran again.
        deeper = not reader and len(Path(folder).relative_to(path).parts) < MAX_FOLDER_DEPTH
        inner[:] = sorted((name for name in inner if deeper and name[0] not in "._"), key=_by_number)
    if not found:
        raise WebmemError(f"{path} holds no recordings within {MAX_FOLDER_DEPTH} levels.\n{_known_formats()}")
    return found


def _by_number(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _known_formats() -> str:
    return "\n- ".join(["These can be loaded:", "the folder of a webmem_lab run", *FORMATS])
