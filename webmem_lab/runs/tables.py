"""What an episode adds to each of a run's tables."""

import hashlib
from dataclasses import asdict, dataclass
from typing import Any

from ..records import Episode, Item, Step
from .packing import Packed, pack_episode

Row = dict[str, Any]

TEXT_SHOWN = 200  # of an item or an action; the whole episode has the rest


@dataclass
class Entry:
    """All that is committed together: an episode's rows, the episode itself, and the memory that it leaves."""

    row: Row
    details: dict[str, list[Row]]
    episode: Packed
    memory: Packed | None = None


def entry(episode: Episode, memory: Packed | None = None, **setting: Any) -> Entry:
    """`setting` holds the columns that only a study knows, such as the step cap."""
    offers = [(n, step, item, _item_row(item)) for n, step in enumerate(episode.steps) for item in step.recall]
    details = {
        "steps": [_step_row(n, step) for n, step in enumerate(episode.steps)],
        "usage": [asdict(usage) for usage in episode.usage],
        "items": [row for *_, row in offers],
        "recalls": [
            {"step": n, "item_key": row["item_key"], "score": float(item.score), "used": item.id in step.used}
            for n, step, item, row in offers
        ],
    }
    return Entry({**_episode_row(episode), **setting}, details, pack_episode(episode), memory)


def _episode_row(episode: Episode) -> Row:
    same = "agent suite template task seed goal success status judged answer error position attempt split seconds"
    return {
        "id": episode.id,
        **{name: getattr(episode, name) for name in same.split()},
        "steps": len(episode.steps),
        "actions": len(episode.moves),
        "extra_actions": sum(usage.actions for usage in episode.usage),
        "tokens": sum(usage.tokens for usage in episode.usage),
        "offered": sum(bool(step.recall) for step in episode.steps),
        "used": sum(bool(step.used) for step in episode.steps),
        "model": str(episode.notes.get("model", "")),
        "drifted": bool(episode.notes.get("drifted")),
        "interrupted": bool(episode.notes.get("interruptions")),
    }


def _step_row(number: int, step: Step) -> Row:
    after = [move.after for move in step.moves if move.after]
    return {
        "step": number,
        "url": step.page.url[: 2 * TEXT_SHOWN],
        "kind": step.action.name,
        "action": step.action.describe()[:TEXT_SHOWN],
        "actions": len(step.moves),
        "failed": any(move.failed for move in step.moves),
        "error": next((page.error for page in after if page.error), "")[:TEXT_SHOWN],
        "signals": " ".join(dict.fromkeys(signal for page in after for signal in page.signals)),
        "offered": len(step.recall),
        "used": len(step.used),
        "routine_end": step.routine_end,
        "decided": step.decided,
        "page_reads": step.page_reads,
        "shown_tokens": step.shown_tokens,
        "page_chars": len(step.page.text),
    }


def _item_row(item: Item) -> Row:
    kind = item.routine.kind if item.routine else "image" if item.image else "note"
    row = {"memory": item.memory, "item": item.id, "kind": kind, "source": item.episode}
    row["text"] = item.text[:TEXT_SHOWN]
    digest = hashlib.sha256(ascii(row).encode("ascii")).digest()
    return {"item_key": int.from_bytes(digest[:8], signed=True), **row}
