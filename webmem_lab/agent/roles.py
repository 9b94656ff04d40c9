"""The two parts that the loop is built from: a policy decides, and an observer says what it is shown, and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ..browser import Browser
from ..memory.protocol import Situation
from ..models.mind import Mind
from ..records import Action, Item, Observation, Step


@dataclass(frozen=True)
class Decision:
    actions: tuple[Action, ...] = ()  # none, if the policy could not come to one
    thought: str = ""
    subtask: str = ""
    prompt: str = ""
    reply: str = ""
    used: tuple[str, ...] = ()
    look_for: str = ""  # instead of acting: what the observer should look for


class Policy(Protocol):
    def decide(self, situation: Situation, recall: Sequence[Item], may_look: bool = False) -> Decision:
        """`situation.page` is the observer's view. `may_look` says whether `look_for` would still be heeded."""


class Observer:
    """The usual agent: it reads the whole page before every action."""

    plans = False  # whether a policy may return several actions, and ask to look again

    def observe(self, situation: Situation, mind: Mind, look_for: str = "") -> tuple[Observation, bool]:
        """What the policy is shown, and whether the page was read for it."""
        return situation.page, True

    def overtaken(self, browser: Browser) -> bool:
        """Whether the page changed while the policy was deciding, so that it must decide again."""
        return False

    def goes_on(self, step: Step) -> bool:
        """After an action: whether the rest of the plan still stands."""
        return False

    def settings(self) -> dict[str, Any]:
        """Plain data for the run's record."""
        return {"kind": type(self).__name__}
