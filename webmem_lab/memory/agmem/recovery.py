"""Wrong stretches: finding them in a finished episode, and noticing one while it happens."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby

from ...models.mind import Mind, render, reply_field
from ...records import ENDING_ACTIONS, Action, Move, Observation, squash
from ..protocol import Situation
from .subtasks import describe

CORRECTION_LENGTH = 2
MOVES_SHOWN = 6
UNSEEN_EFFECTS = ENDING_ACTIONS | {"scroll"}  # these leave the tree as it was even when they work
_CLOCK = re.compile(r"\d+:\d\d(?::\d\d)?|\d+ \w+ ago")


def page_state(page: Observation) -> Hashable:
    """What tells one state from another. A clock does not."""
    controls = tuple((e.role, e.name, e.value, e.states) for e in page.elements)
    return page.url, controls, _CLOCK.sub("", " ".join(e.name for e in page.content)) or page.screenshot


def useful_moves(moves: Sequence[Move]) -> list[int]:
    """The positions of those that did not fail, go round in a circle, or lead to a link that was there already."""
    kept: list[int] = []
    for at, move in enumerate(moves):
        if move.failed:
            continue
        while kept and _needless_before(moves[kept[-1]], move):
            kept.pop()
        kept.append(at)
        if move.after and not _effect_unseen(move):
            states = [page_state(moves[earlier].before) for earlier in kept]
            if (arrived := page_state(move.after)) in states:
                del kept[states.index(arrived) :]
    return kept


def corrections(moves: Sequence[Move], right: Sequence[int]) -> Iterator[tuple[range, list[int]]]:
    """The positions of each wrong stretch and of the moves that put it right, the way back included."""
    for is_right, group in groupby(range(len(moves)), key=right.__contains__):
        first, last = (stretch := list(group))[0], stretch[-1]
        if not is_right and (onward := [at for at in right if at > last][:CORRECTION_LENGTH]):
            back = moves[last].after
            start = page_state(moves[first].before)
            returned = back is not None and page_state(back) == start != page_state(moves[last].before)
            yield (range(first, last), [last, *onward]) if returned else (range(first, last + 1), onward)


def divergence(taken: Sequence[Action], proven: Sequence[Action]) -> int | None:
    """Where a failed episode first did something that a success at the same task never did."""
    for at, (action, right) in enumerate(zip(taken, proven, strict=False)):
        if not action.same_as(right):
            return None if action.name in ENDING_ACTIONS or any(map(action.same_as, proven)) else at
    return None


def in_wrong_state(situation: Situation, mistakes: Sequence[Action], crop: bytes | None, mind: Mind) -> bool:
    """The detector. Without a model: the last move failed, got nowhere, or is one of the known `mistakes`."""
    moves = situation.moves
    recent = [describe(move) for move in moves[-MOVES_SHOWN:]]
    if mind.model:
        headings = [element.name[:200] for element in situation.page.content if element.role in ("heading", "alert")]
        page = {"title": situation.page.title[:200], "headings": headings[:8]}
        prompt = render(__file__, "detect", goal=situation.goal, moves=recent, picture=bool(crop), **page)
        reply = mind.ask("wrong-state detector", prompt, [crop] if crop else [])
        return squash(reply_field(reply, "state")).startswith("wrong")
    mind.read("wrong-state detector", "\n".join(recent))
    last = moves[-1]
    idle = not _effect_unseen(last) and page_state(last.before) == page_state(situation.page)
    return last.failed or idle or any(map(last.action.same_as, mistakes))


def _needless_before(earlier: Move, move: Move) -> bool:
    """Whether `earlier` only followed a link, away from a page that had the link that `move` follows."""
    left, followed = earlier.before.element(earlier.action.ref), move.before.element(move.action.ref)
    if not (left and left.url and followed and followed.url and move.after):
        return False
    travelled = earlier.before.url != move.before.url != move.after.url
    return travelled and any((e.name, e.url) == (followed.name, followed.url) for e in earlier.before.elements)


def _effect_unseen(move: Move) -> bool:
    """Whether it may have changed what only a picture shows, as on a canvas or a switch without a role."""
    if move.action.name in UNSEEN_EFFECTS:
        return True
    roleless = not move.action.target or move.action.target.role == "generic"
    if not (roleless and move.after and move.after.screenshot != move.before.screenshot):
        return False
    return page_state(move.after) == page_state(move.before)
