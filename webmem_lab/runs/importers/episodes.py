"""From what a recording holds for each decision to an episode's steps, moves and signals."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ...agent.acting import without_secrets
from ...records import ENDING_ACTIONS, Action, Episode, Move, Observation, Step

MAX_STEPS = 2_000
MAX_EPISODE_BYTES = 512 * 2**20  # of trees, prompts and screenshots


@dataclass
class Turn:
    """A page, and what the agent did on it. The page's `error` is the one that the turn before ended with."""

    page: Observation
    actions: list[tuple[Action, tuple[int, int] | None]]  # each with the pointer's place
    goal: str = ""
    thought: str = ""
    subtask: str = ""
    prompt: str = ""
    passwords: tuple[str, ...] = ()  # that stood in the page's fields
    error: str = ""  # of its last action, where the recording says so at once


def with_turns(episode: Episode, recorded: Iterable[Turn]) -> Episode:
    """The episode with its steps, its last page and its answer, and without the passwords in them."""
    turns = _within_limits(recorded)
    steps: list[Step] = []
    page = replace(turns[0].page, error="") if turns else None
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        assert page
        after = _after(page, following.page, turn.error or following.page.error) if following else None
        for number, (action, point) in enumerate(turn.actions, 1):
            first, last = number == 1, number == len(turn.actions)  # no page was recorded between a turn's actions
            failed = last and bool(after.error if after else turn.error)
            step = Step(page, action, (Move(page, action, after if last else None, failed, point),))
            step = replace(step, subtask=turn.subtask, decided=first, page_reads=int(first))
            steps.append(replace(step, thought=turn.thought, prompt=turn.prompt) if first else step)
        page = after or page
    goal = episode.goal or next((turn.goal for turn in turns if turn.goal), "")
    episode = replace(episode, goal=goal, steps=tuple(steps), final=page)
    return without_secrets(_ended(episode), _passwords(turns))


def _within_limits(recorded: Iterable[Turn]) -> list[Turn]:
    turns, steps, size = [], 0, 0
    for turn in recorded:
        turns.append(turn)
        steps += len(turn.actions) or 1
        size += len(turn.page.text) + len(turn.prompt) + len(turn.thought) + len(turn.page.screenshot or b"")
        if steps > MAX_STEPS or size > MAX_EPISODE_BYTES:
            raise ValueError(f"it passes the limit of {MAX_STEPS:,} steps or {MAX_EPISODE_BYTES >> 20} MB an episode")
    return turns


def _after(before: Observation, page: Observation, error: str) -> Observation:
    if error.startswith("TimeoutError") and ("action done" in error or _differ(before, page)):
        error = ""  # the action worked, and the recorder gave up waiting for the page that it loaded
    known = {(element.role, element.name) for element in before.elements}
    fired = {
        "url": page.url != before.url,
        "new_element": any((element.role, element.name) not in known for element in page.elements),
        "action_failed": bool(error),
    }
    return replace(page, error=error, signals=tuple(signal for signal in fired if fired[signal]))


def _differ(one: Observation, other: Observation) -> bool:
    return (one.url, one.elements, one.content) != (other.url, other.elements, other.content)


def _ended(episode: Episode) -> Episode:
    """The answer is the last message that was delivered, or else the one that the recording stops at."""
    endings = [move for move in episode.moves if move.action.name in ENDING_ACTIONS]
    if not endings:
        return episode
    last = ([move for move in endings if move.after] or endings)[-1].action
    status = "infeasible" if last.name == "report_infeasible" and episode.status == "done" else episode.status
    return replace(episode, answer=str(last.args[0]) if last.args else "", status=status)


def _passwords(turns: list[Turn]) -> set[str]:
    passwords = {password for turn in turns for password in turn.passwords}
    for turn in turns:
        for action, _ in turn.actions:
            field = turn.page.element(action.ref) if action.name == "fill" and action.ref and action.args else None
            if field and "password" in field.states:
                passwords.add(str(action.args[0]))
    return passwords
