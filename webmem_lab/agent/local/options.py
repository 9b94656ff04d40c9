"""The actions that the local agent considers on a page, each with a score of about 0 to 1."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...memory.values import shape
from ...records import Action, Element, mentions, squash
from .reading import SEARCH, Reading

TEXT_FIELDS = ("textbox", "searchbox", "spinbutton")


@dataclass(frozen=True)
class Option:
    score: float
    action: Action
    why: str
    used: tuple[str, ...] = ()


def options(reading: Reading) -> list[Option]:
    usable = [e for e in reading.page.elements if not {"disabled", "covered"} & set(e.states)]
    found = [*fills(reading, usable), *choices(reading, usable), *clicks(reading, usable), *sending(reading, usable)]
    found = [Option(o.score - 0.4 * reading.times_done(o.action), o.action, o.why) for o in found]
    return [*found, *endings(reading)]


def _on(element: Element, name: str, *args: str) -> Action:
    return Action(name, args, element.ref, element.target)


def fills(reading: Reading, usable: list[Element]) -> Iterator[Option]:
    fields = [e for e in usable if e.role in TEXT_FIELDS and e not in reading.unsent]
    for value in reading.values:
        if squash(value.text) in reading.entered or any(e.value == value.text for e in fields):
            continue
        for field in fields:
            fit = reading.likeness(f"{value.cue} {shape(value.text)}", field.caption)
            yield Option(0.3 + fit, _on(field, "fill", value.text), "its label fits a value of the goal")


def choices(reading: Reading, usable: list[Element]) -> Iterator[Option]:
    for element in usable:
        for option in element.options:
            if option != element.value and mentions(reading.goal, option) and squash(option) not in reading.entered:
                yield Option(0.9, _on(element, "select_option", option), "the goal names this choice")


def clicks(reading: Reading, usable: list[Element]) -> Iterator[Option]:
    targets = [e for e in usable if e.role not in TEXT_FIELDS and not e.options]
    for element, score in zip(targets, reading.relevance([e.caption for e in targets]), strict=True):
        score += 0.5 * bool(reading.named_in(element.name)) + 0.2 * bool(reading.named_in(element.context))
        yield Option(score, _on(element, "click"), "it is named like the goal")


def sending(reading: Reading, usable: list[Element]) -> Iterator[Option]:
    if reading.unsent:
        later = reading.page.elements[reading.page.elements.index(reading.unsent[-1]) :]
        if button := next((e for e in later if "submit" in e.states or SEARCH.search(e.name)), None):
            yield Option(0.75, _on(button, "click"), "the form is filled")


def endings(reading: Reading) -> Iterator[Option]:
    score = 0.9 if reading.saved else reading.relevance([reading.headline])[0] if reading.visits else 0.05
    yield Option(score, Action("send_msg_to_user", ("Done.",)), "the goal seems reached")
