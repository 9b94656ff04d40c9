"""The local agent's choice: its own options, weighed with what memory offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...memory.protocol import Situation
from ...memory.values import guess_arguments
from ...models.mind import Mind
from ...records import Action, Item
from ..roles import Decision
from .options import Option, options
from .reading import Reading

HINT_WEIGHT = 0.3
UNSURE = 0.6


@dataclass(frozen=True)
class LocalPolicy:
    mind: Mind
    plans: bool = False

    def decide(self, situation: Situation, recall: Sequence[Item], may_look: bool = False) -> Decision:
        done = [step.action.describe() for step in situation.steps]
        self.mind.read("actor", "\n".join([situation.goal, *done, *(i.text for i in recall), situation.page.text]))
        reading = Reading(situation, self.mind.encoder)
        own = [with_advice(option, recall, reading) for option in options(reading)]
        best = max(own, key=lambda option: option.score)
        best = max(routines(recall, best, reading), key=lambda option: option.score, default=best)
        return Decision((best.action,), f"{best.why} ({best.score:.2f})", reading.wording, used=best.used)


def with_advice(option: Option, recall: Sequence[Item], reading: Reading) -> Option:
    for item in recall:
        if any(hint.same_as(option.action) for hint in item.hints):
            return replace(option, score=option.score + HINT_WEIGHT * item.score, used=(item.id,))
    return option


def routines(recall: Sequence[Item], best: Option, reading: Reading) -> Iterator[Option]:
    for item in recall:
        if item.routine and (arguments := guess_arguments(item.routine, reading.goal, reading.encoder)) is not None:
            call, first = Action(item.routine.name, arguments), item.routine.bind(*arguments)[0].on(reading.page)
            if first and not any(step.action == call for step in reading.situation.steps):
                if first.same_as(best.action) or (best.score < UNSURE and not reading.unsent):
                    yield Option(item.score, call, "memory offers a routine", (item.id,))
