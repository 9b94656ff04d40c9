"""AWM: Agent Workflow Memory."""

from typing import TYPE_CHECKING

from ...models.mind import render
from ...records import Item
from ..protocol import Experience, Memory, Sandbox, Situation
from ..sgdr.retrieval import check_retrieval
from ..sgdr.skills import trajectory
from .notes import MOST_PARTS, Note, consult, identity, nearest, procedures, table

if TYPE_CHECKING:
    import pandas as pd


class AWM(Memory):
    """Text workflows induced from successes. The `k` nearest to the task go into the prompt."""

    def __init__(self, k: int = 5) -> None:
        check_retrieval(k)
        self.k = k
        self.workflows: dict[str, Note] = {}

    def recall(self, situation: Situation) -> list[Item]:
        return nearest(self.workflows, situation.goal, self.k, self.mind.encoder)

    def learn(self, experience: Experience, sandbox: Sandbox | None = None) -> None:
        if not (experience.success and (moves := trajectory(experience))):
            return
        prompt = render(__file__, "induce", goal=experience.goal, moves=moves, most=MOST_PARTS)
        for note in procedures(experience, consult(self.mind, "workflow writer", prompt), "workflow"):
            self.workflows.setdefault(identity(note), note)

    def table(self) -> "pd.DataFrame":
        return table(workflow=self.workflows)
