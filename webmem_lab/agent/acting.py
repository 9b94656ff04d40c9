"""Carrying out what was decided: one action, or a routine's actions for as long as they fit the page."""

import re
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from ..browser import Browser
from ..records import ENDING_ACTIONS, MASK, Action, Episode, Move, Observation, Routine

OURS = {"status", "role", "ref", "region", "states", "signals", "usage"}  # fields that hold our words, not the page's


def perform(browser: Browser, page: Observation, action: Action, secrets: set[str] | None = None) -> Move:
    """One action on the page. A password that it types is masked in the record, and added to `secrets`."""
    aimed = action.on(page)
    if aimed is None:
        return refused(page, action, f"{action.target} is not on the page")
    if aimed.name in ENDING_ACTIONS:
        return Move(page, aimed, replace(page, error="", signals=()))
    after = browser.act(replace(aimed, target=None) if aimed.ref else aimed)
    if aimed.args and _types_password(aimed, page):
        if secrets is not None:
            secrets.add(str(aimed.args[0]))
        aimed = replace(aimed, args=(MASK,))
    return Move(page, aimed, after, bool(after.error), browser.last_point)


def refused(page: Observation, action: Action, why: str) -> Move:
    return Move(page, action, replace(page, error=why, signals=("action_failed",)), failed=True)


def run_routine(
    routine: Routine,
    call: Action,
    page: Observation,
    act: Callable[[Observation, Action], Move],
    on_track: Callable[[int, Observation], bool],
) -> tuple[tuple[Move, ...], str]:
    """The moves that it made, and "finished" or why it handed control back."""
    try:
        actions = routine.bind(*call.args)
    except ValueError as error:
        return (), str(error)
    moves: list[Move] = []
    for done, action in enumerate(actions, 1):
        if action.on(page) is None:
            return tuple(moves), f"stopped before action {done}: {action.target} is not on the page"
        moves.append(act(page, action))
        page = moves[-1].after or page
        if moves[-1].failed:
            return tuple(moves), f"stopped at action {done}: {page.error}"
        if not on_track(done, page):
            return tuple(moves), f"stopped after action {done}: this is not the page that it expected"
    return tuple(moves), "finished"


def without_secrets(episode: Episode, secrets: Iterable[str]) -> Episode:
    """A password that the agent typed came from its goal, so it also stands in the prompts and the replies."""
    spellings = {form for secret in secrets if secret for form in (secret, repr(secret)[1:-1])}
    if not spellings:
        return episode
    secret = re.compile("|".join(rf"(?<!\w){re.escape(form)}(?!\w)" for form in sorted(spellings, key=len)[::-1]))

    def scrub(value: Any) -> Any:
        if isinstance(value, str):
            return secret.sub(MASK, value)
        if isinstance(value, tuple):
            return tuple(map(scrub, value))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(
                value, **{f.name: scrub(getattr(value, f.name)) for f in fields(value) if f.name not in OURS}
            )
        return value

    return scrub(episode)


def _types_password(action: Action, page: Observation) -> bool:
    hidden = [element.ref for element in page.elements if "password" in element.states]
    return action.ref in hidden if action.name == "fill" else action.name == "keyboard_type" and bool(hidden)
