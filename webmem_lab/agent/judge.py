"""A model's own verdict on an episode, so that memory can learn without ground truth."""

import re

from ..models.mind import Mind, render, reply_field, without_reasoning
from ..records import Episode

PAGE_SHOWN = 30_000  # characters


def judge(episode: Episode, mind: Mind) -> bool:
    """From the goal, the actions, the last page and the answer. An unreadable verdict is not a success."""
    actions = [move.action.describe() + " (failed)" * move.failed for move in episode.moves]
    page = episode.final
    shown = {"url": page.url, "text": page.text[:PAGE_SHOWN]} if page else None
    prompt = render(__file__, "judge", goal=episode.goal, actions=actions, page=shown, answer=episode.answer)
    return bool(mind.insist("judge", prompt, _verdict)[0])


def _verdict(reply: str) -> bool:
    said = without_reasoning(reply)
    if not (word := re.match(r"\W*(success|failure)\b", (reply_field(said, "verdict") or said).lower())):
        raise ValueError("it has no line `verdict: success` or `verdict: failure`")
    return word[1] == "success"
