"""CER: Contextual Experience Replay."""

import re
from typing import TYPE_CHECKING

from ...models.mind import render, reply_field
from ...records import Action, Item, Observation
from ..protocol import Experience, Memory, Sandbox, Situation
from ..sgdr.retrieval import check_retrieval
from ..sgdr.skills import digest, trajectory
from ..sgdr.writing import TEXT_CHARACTERS, local_summary
from .notes import MOST_PARTS, Note, consult, identity, nearest, procedures, table

if TYPE_CHECKING:
    import pandas as pd

PAGE_CHARACTERS = 2_000  # of each new page's tree, for the distiller


class CER(Memory):
    """What is at which address, from every episode, and skills as text, from successes. `k` of each are offered."""

    def __init__(self, k: int = 5) -> None:
        check_retrieval(k)
        self.k = k
        self.pages: dict[str, Note] = {}
        self.skills: dict[str, Note] = {}

    def recall(self, situation: Situation) -> list[Item]:
        banks = (self.pages, self.skills)
        return [item for bank in banks for item in nearest(bank, situation.goal, self.k, self.mind.encoder)]

    def learn(self, experience: Experience, sandbox: Sandbox | None = None) -> None:
        moves = trajectory(experience)
        arrivals = [(m.action, m.after) for m in moves if m.after and kind(m.after) != kind(m.before)]
        new = {kind(page): (action, page) for action, page in reversed(arrivals) if kind(page) not in self.pages}
        taught = moves if experience.success else []
        if not (new or taught):
            return
        pages = [(page, page.text[:PAGE_CHARACTERS]) for _, page in new.values()]
        prompt = render(__file__, "distil", goal=experience.goal, pages=pages, moves=taught, most=MOST_PARTS)
        reply = consult(self.mind, "distiller", prompt)
        for number, (key, (action, page)) in enumerate(new.items(), 1):
            if about := local_summary(page) if reply is None else reply_field(reply, f"page {number}"):
                way_in = (Action(action.name, action.args, target=action.target),) if action.name == "click" else ()
                self.pages[key] = Note(
                    about[:TEXT_CHARACTERS], f"At {page.url}", way_in, experience.goal, experience.episode
                )
        for note in procedures(experience, reply, "skill") if taught else []:
            self.skills.setdefault(identity(note), note)

    def table(self) -> "pd.DataFrame":
        return table(page=self.pages, skill=self.skills)


def kind(page: Observation) -> str:
    """The same for the pages of different records."""
    return digest(re.sub(r"\d+", "#", re.split("[?#]", page.url)[0]))
