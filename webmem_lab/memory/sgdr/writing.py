"""The two roles that write text: the summariser of pages and the writer of skills."""

import re
from collections.abc import Sequence

from ...models.mind import Mind, render, reply_field
from ...records import FIELD_ROLES, Action, Observation, squash
from ..protocol import Experience
from ..values import without_values
from .skills import Window, trajectory

PAGE_CHARACTERS = 8_000  # of a tree, for a model that summarises it
TEXT_CHARACTERS = 400  # of what a model writes
SURROUNDINGS = {"banner", "navigation", "search", "contentinfo"}


def summarise(page: Observation, mind: Mind) -> str:
    """r: the kind of page and what can be done there, made without seeing the task."""
    if mind.model is None:
        mind.read("summariser", page.text)
        return local_summary(page)
    reply = mind.ask("summariser", render(__file__, "summarise", page=page, tree=page.text[:PAGE_CHARACTERS]))
    return (reply_field(reply, "summary") or " ".join(reply.split()))[:TEXT_CHARACTERS] or page.title


def write_skills(cuts: Sequence[Window], experience: Experience, mind: Mind) -> list[tuple[str, str] | None]:
    """A name and a description for each window, or None for one that the writer does not find reusable."""
    prompt = render(__file__, "write_skills", goal=experience.goal, moves=trajectory(experience), windows=cuts)
    if mind.model is None:
        mind.read("skill writer", prompt)
        return [(deed(cut.routine.actions[-1]), local_description(cut, experience.goal)) for cut in cuts]
    reply = mind.ask("skill writer", prompt)
    lines = [reply_field(reply, f"window {number}").partition("|") for number in range(1, len(cuts) + 1)]
    return [(name, text.strip()[:TEXT_CHARACTERS]) if text.strip() else None for name, _, text in lines]


def local_summary(page: Observation) -> str:
    """Without the search box and the fields around the content: every page has them, so they tell none apart."""
    own = [e for e in page.elements if e.role in FIELD_ROLES - {"searchbox"} and e.region not in SURROUNDINGS]
    fields = listed([e.caption for e in own], 5)
    return f"On {place(page)} page{fields and f' with {fields}'}"


def local_description(window: Window, goal: str) -> str:
    deeds = ", ".join(map(deed, window.routine.actions))
    return f"On {place(window.moves[0].before)} page, {deeds}, to {words(without_values(goal), 20)}"


def place(page: Observation) -> str:
    return words(page.title) or words(path(page.url))


def deed(action: Action) -> str:
    """Verb and object, with no value of the goal that it was done for."""
    target = action.target
    about = (words(target.name) or words(target.label) or target.role) if target else action.text
    if action.name == "goto":
        about = path(about)
    return f"{words(action.name)} {words(about)}".strip()


def path(url: str) -> str:
    """`urlsplit` would refuse some of the addresses that agents type."""
    return re.sub(r"^\w+://[^/]*|/?(?:[?#].*)?$", "", url)


def listed(captions: Sequence[str], most: int) -> str:
    return ", ".join(list(dict.fromkeys(filter(None, map(words, captions))))[:most])


def words(text: str, most: int = 10) -> str:
    """Without numbers and punctuation, which tell records apart and not kinds of page."""
    return " ".join(re.findall(r"[^\W\d_]+", squash(text))[:most])
