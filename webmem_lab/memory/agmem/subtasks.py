"""Subtasks: those that a goal calls for, those that an episode's moves served, and the trajectories that match."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle, islice

import numpy as np

from ...models.encoder import TextEncoder
from ...models.mind import Mind, render, reply_field
from ...records import Move, squash
from ..protocol import Experience
from ..values import without_values

MOST_SUBTASKS = 8
LONGEST_LABEL = 120
LEAST_FIT = 0.5  # the cosine below which two labels are about different things
_CLAUSE_END = re.compile(r"[.;?!](?:\s|$)|[。；？！]|,? (?:and )?then |, and ")


def plan(goal: str, mind: Mind) -> list[str]:
    """The subtask list for a goal."""
    if not mind.model:
        mind.read("planner", goal)
        return clauses(goal)
    reply = mind.ask("planner", render(__file__, "plan", goal=goal, most=MOST_SUBTASKS))
    named = [reply_field(reply, f"subtask {number}")[:LONGEST_LABEL] for number in range(1, MOST_SUBTASKS + 1)]
    return list(filter(None, named)) or clauses(goal)


def label(experience: Experience, mind: Mind) -> list[str]:
    """After the fact, each move's subtask. It is empty for a move that is not known to be right."""
    moves = experience.moves
    local = clause_labels(experience.goal, moves, mind.encoder) if experience.success else [""] * len(moves)
    if not mind.model:
        mind.read("subtask labeller", "\n".join([experience.goal, *map(describe, moves)]))
        return local
    prompt = render(__file__, "label", goal=experience.goal, success=experience.success, moves=map(describe, moves))
    reply = mind.ask("subtask labeller", prompt)
    said = [reply_field(reply, f"step {number}")[:LONGEST_LABEL] for number in range(1, len(moves) + 1)]
    return ["" if re.match(r"wrong\b", squash(name)) else name or own for name, own in zip(said, local, strict=True)]


def clauses(goal: str) -> list[str]:
    """Without a model, a goal's subtasks are its clauses, less the values that differ from task to task."""
    parts = [part.strip(" ,:") for part in _CLAUSE_END.split(without_values(goal))]
    return [part for part in parts if re.search(r"\w", part)][:MOST_SUBTASKS] or [goal]


def clause_labels(goal: str, moves: Sequence[Move], encoder: TextEncoder) -> list[str]:
    """Each move serves the same clause as the move before it, unless it is more like the next clause."""
    names, at = clauses(goal), 0
    labels: list[str] = []
    for move in moves:
        if labels and at + 1 < len(names):
            at += int(encoder.similarity(move.action.describe(), names[at : at + 2]).argmax())
        labels.append(names[at])
    return labels


def trajectory_pool(
    subtasks: Sequence[str], trajectories: Mapping[int, Sequence[str]], size: int, encoder: TextEncoder
) -> list[int]:
    """Greedy: the subtasks take turns to pick the trajectory with the most like label, the newest among equals."""
    wanted = encoder.encode(subtasks)
    fit = {key: (encoder.encode(labels) @ wanted.T).max(axis=0).round(4) for key, labels in trajectories.items()}
    pool: list[int] = []
    for turn in islice(cycle(range(len(subtasks))), size * len(subtasks)):
        left = [(own[turn], np.sum(own), key) for key, own in fit.items() if key not in pool and own[turn] >= LEAST_FIT]
        if left and len(pool) < size:
            pool.append(max(left)[2])
    return pool


def describe(move: Move) -> str:
    """One line for a prompt."""
    outcome = f"failed: {move.after.error[:100]}" if move.failed and move.after else ""
    if not outcome and move.after and move.after.url != move.before.url:
        outcome = f"led to {move.after.title or move.after.url!r:.100}"
    line = f"on {move.before.title or move.before.url!r:.100}: {move.action.describe()[:200]}"
    return " ".join(f"{line}{outcome and f' ({outcome})'}".split())
