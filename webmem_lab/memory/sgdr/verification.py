"""Verification: replay the episode on a reset site with the skill in its window's place."""

from collections.abc import Mapping, Sequence

from ...records import ENDING_ACTIONS, Action, Observation, mentions
from ..protocol import Experience, Sandbox
from .skills import Window, changed, trajectory


def verify(
    candidates: Mapping[str, Window], experience: Experience, sandbox: Sandbox, max_replays: int
) -> dict[str, bool]:
    """A verdict for each candidate that the replays reached.

    A replay is made for one candidate. It also settles every other whose own replay would have done the very same
    things to the very same elements, which is worked out on the live pages.
    """
    recorded = [
        Action(move.action.name, move.action.args, target=move.action.target) for move in trajectory(experience)
    ]
    waiting = {key: in_place(window, recorded) for key, window in candidates.items()}
    verdicts: dict[str, bool] = {}
    for _ in range(max_replays):
        if not waiting:
            break
        script = next(iter(waiting.values()))
        pages, succeeded = replay(script, experience, sandbox)
        for key in [key for key, other in waiting.items() if all(map(same_effect, script, other, pages))]:
            verdicts[key] = succeeded and changed(pages[candidates[key].start], pages[candidates[key].stop])
            del waiting[key]
    return verdicts


def in_place(window: Window, recorded: Sequence[Action]) -> list[Action]:
    """The episode's actions, with the window replaced by its skill, called with the values that it was learned on."""
    call = window.routine.bind(*(parameter.example for parameter in window.routine.parameters))
    return [*recorded[: window.start], *call, *recorded[window.stop :]]


def replay(script: Sequence[Action], experience: Experience, sandbox: Sandbox) -> tuple[list[Observation], bool]:
    """The pages from the first on, up to an action that failed, and whether the task was done."""
    pages = [sandbox.reset("verifier")]
    for action in script:
        if (page := sandbox.act(action)).error:
            return pages, False
        pages.append(page)
    # Repeating the answer would pass on any page, so an answer that was on the last page must be there again.
    answer, final = experience.answer, experience.final
    if final and mentions(final.text, answer) and not mentions(pages[-1].text, answer):
        return pages, False
    if (ending := experience.moves[-1].action).name in ENDING_ACTIONS:
        sandbox.act(ending)
    return pages, sandbox.succeeded()


def same_effect(one: Action, other: Action, page: Observation) -> bool:
    if one == other:
        return True
    effects = [action and (action.name, action.ref, action.args) for action in (one.on(page), other.on(page))]
    return effects[0] == effects[1]
