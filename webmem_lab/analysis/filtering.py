"""SDO's signals and local filter, tried on the pages of any run, such as another agent's recordings."""

import zlib
from collections.abc import Iterable, Sequence

import pandas as pd

from ..agent.sdo.compact import line
from ..agent.sdo.sifting import SIZE, budget, sift
from ..memory.protocol import Situation
from ..models.encoder import DEFAULT_ENCODER, text_encoder
from ..records import ENDING_ACTIONS, Episode, Observation
from .intervals import mean_interval


def half(episode: Episode) -> str:
    """The filter was fitted on half of WebArena's templates. This says which."""
    return "held out" if zlib.crc32(episode.template.encode()) % 2 else "tuning"


def filter_recall(
    episodes: Iterable[Episode], sizes: Sequence[float] = (4, 8, SIZE, 32), encoder: str = DEFAULT_ENCODER
) -> pd.DataFrame:
    """How often the filter keeps the element that was used next, against the share of characters that it keeps.

    Only steps that name an element count. The control keeps the page's first controls, within the same budget.
    """
    rows = []
    for episode in episodes:
        for at, step in enumerate(episode.steps):
            if not (ref := step.action.ref):
                continue
            situation = Situation(episode.goal, step.page, episode.steps[:at])
            for size, view in zip(sizes, sift(situation, episode.goal, text_encoder(encoder), sizes), strict=True):
                kept = {"filter": (bool(view.element(ref)), len(view.text)), "top of page": _top(step.page, ref, size)}
                where = (episode.suite, episode.template, len(step.page.text))
                rows += [(method, size, *where, *outcome) for method, outcome in kept.items()]
    steps = pd.DataFrame(rows, columns=["method", "size", "suite", "template", "whole", "hit", "kept"])
    table = [
        (*key, group.kept.sum() / group.whole.sum(), *mean_interval(group.hit, group.template), len(group))
        for key, group in steps.groupby(["method", "size"])
    ]
    return pd.DataFrame(table, columns=["method", "size", "share", "recall", "low", "high", "steps"])


def _top(page: Observation, ref: str, size: float) -> tuple[bool, int]:
    hit, used = False, 0
    for element in page.elements:
        if used + (cost := len(line(element, "")) + 1) > budget(page, size):
            break
        hit, used = hit or element.ref == ref, used + cost
    return hit, used


def signal_rates(episodes: Iterable[Episode]) -> pd.DataFrame:
    """For each suite, the share of actions that a signal would have followed, told from the pages before and after.

    Such pages cannot show an exogenous event. An error counts as a failed action only if the page stayed as it was.
    """
    rows = []
    for episode in episodes:
        for move in episode.moves:
            if move.after and move.action.name not in ENDING_ACTIONS:
                url = move.before.url != move.after.url
                known = {(element.role, element.name) for element in move.before.elements}
                new = not url and any((element.role, element.name) not in known for element in move.after.elements)
                rows.append((episode.suite, url, new, move.failed, url or new or move.failed))
    moves = pd.DataFrame(rows, columns=["suite", "url", "new_element", "action_failed", "any"]).groupby("suite")
    return moves.mean().assign(actions=moves.size())
