"""The user's own tasks as a suite, and suites out of whatever a study is given."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import cycle, islice
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import WebmemError
from .files import Expected, read_tasks
from .task import Suite, Task

Source = str | PathLike[str] | Task | Suite


class OwnTasks:
    """Tasks in the order given. One without an id is named after its goal and start, so that the name lasts."""

    def __init__(self, tasks: Sequence[Task], name: str = "own") -> None:
        if twice := [id for id, times in Counter(task.id for task in tasks if task.id).items() if times > 1]:
            raise WebmemError(f"Several tasks have the id {twice[0]!r}.")
        self.name = name
        self._tasks = []
        seen: Counter[str] = Counter()
        for task in tasks:
            stem = task.id or f"task-{_digest([task.goal, task.start_url])[:8]}"
            seen[stem] += 1
            id = stem if seen[stem] == 1 else f"{stem}-{seen[stem]}"
            self._tasks.append(replace(task, id=id, template=task.template or stem))

    def settings(self) -> dict[str, Any]:
        # A digest, because goals and addresses may hold secrets. A checker that is a function cannot be compared.
        facts = [
            [t.id, t.template, t.goal, t.start_url, t.origins, t.max_steps, isinstance(t.check, Expected) and t.check]
            for t in self._tasks
        ]
        return {"own": self.name, "tasks": len(facts), "digest": _digest(facts)}

    def open(self) -> AbstractContextManager[OwnTasks]:
        return nullcontext(self)

    def tasks(self, count: int | None, seed: int) -> list[Task]:
        return list(islice(cycle(self._tasks), len(self._tasks) if count is None else count))

    def demos(self, count: int, seed: int, stream: list[Task]) -> list[Task]:
        used = {task.id for task in stream}
        demos = []
        for template in dict.fromkeys(task.template for task in stream):
            spare = [t for t in self._tasks if t.template == template and t.solution and t.id not in used]
            if len(spare) < count:
                raise WebmemError(
                    f"demos={count} needs as many tasks of template {template!r} that have a solution "
                    f"and come after the {len(stream)} in the stream. There are {len(spare)}."
                )
            demos += spare[:count]
        return demos


def as_suites(given: Source | Iterable[Source]) -> list[Suite]:
    """Suites from a name, a suite, a task file, a Task, or a list of these. Loose Tasks make one suite, "own"."""
    parts = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    suites = [_as_suite(part) for part in parts if not isinstance(part, Task)]
    if tasks := [part for part in parts if isinstance(part, Task)]:
        suites.append(OwnTasks(tasks))
    if not suites:
        raise WebmemError("A study needs at least one suite or task.")
    if twice := [name for name, times in Counter(suite.name for suite in suites).items() if times > 1]:
        raise WebmemError(f"Two suites are called {twice[0]!r}, and their rows would mix. Give each its own study.")
    return suites


def _as_suite(given: Any) -> Suite:
    if isinstance(given, PathLike) or (isinstance(given, str) and (Path(given).suffix or Path(given).name != given)):
        return OwnTasks(read_tasks(given), name=Path(given).stem)
    if isinstance(given, str):
        from .catalog import suite

        return suite(given)
    if not all(hasattr(given, part) for part in ("name", "settings", "open")):
        raise WebmemError(f"Give a suite, its name, a task file or wl.Task objects, not a {type(given).__name__}.")
    return given


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=vars).encode()).hexdigest()[:16]
