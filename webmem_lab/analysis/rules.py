"""The rule labeller: one function for each failure mode. A rule says yes only with evidence, and may say unknown."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..records import ENDING_ACTIONS, TYPING, Action, Episode, Move, mentions
from .course import Course, distance, does, touched

YES, NO, UNKNOWN, NOT_APPLICABLE = VERDICTS = "yes", "no", "unknown", "not applicable"

NEAR = 30  # pixels: a click this close to the right control was meant for it
REPEATS = 3  # of one action on one unchanged page make a loop
ASTRAY = 3  # actions in a row away from the task's page make a drift

# How our browser and Playwright refuse an action whose target is not as the agent took it to be.
NOT_AS_SEEN = re.compile(
    "is covered|is disabled|is hidden|not on the page|no such element"
    "|intercepts pointer events|is not visible|is not enabled|Could not find element"
)
RESTLESS = re.compile(r"^\s*\[\w+\]|\d+ \w+ ago|\d\d?:\d\d(:\d\d)?", re.MULTILINE)  # refs and clocks


class Label(NamedTuple):
    verdict: str
    step: int | None = None
    evidence: str = ""


def cognitive(course: Course) -> Label:
    """A wrong plan or a wrong stop, while the right step was in plain view."""
    if settled := _without_reference(course):
        return settled
    said, wanted, last = _ending(course), course.episode.solution[-1], course.step_of(len(course.moves))
    if misread := _misread(course):
        return misread
    if not course.left:
        if not said or said.name != wanted.name:
            return Label(YES, last, f"did the work, then {_told(said)} where the solution ends with {wanted.name}")
        if not mentions(course.episode.answer, wanted.text) and wanted.text != "Done.":
            return Label(YES, last, f"{_told(said)}, and the answer is {wanted.text!r}")
        return Label(UNKNOWN, last, "followed the solution, and something else that it did failed the check")
    due = course.work[course.left[0]]
    if missed := _missed(course):
        return missed
    if course.hidden:
        if said and said.name == "send_msg_to_user":
            return Label(YES, last, f"{_told(said)} with the work undone")
        return Label(NO, None, "the next step was not in view")
    if not course.chance:
        return Label(UNKNOWN, course.step_of(course.stuck), f"no page that it saw offered {due.describe()}")
    since = course.moves[course.chance[0] :]
    if any(move.failed and move.action.same_as(due) for _, move in since):
        return Label(NO, None, "meant the right step, and the page refused it")
    fields = [action for action in course.work if action.name in TYPING]
    for number, move in since:
        if not (move.action.name in TYPING and any(does(move, field) for field in fields)):
            return Label(YES, number, f"chose {move.action.describe()} where {due.describe()} was next")
    return Label(YES, last, f"{_told(said)}, and {due.describe()} was next")


def visual_state(course: Course) -> Label:
    """Acted as if the screen were in another state: on what is covered or gone, or undoing what was already right."""
    for number, move in course.moves:
        if move.failed and move.after and (why := NOT_AS_SEEN.search(move.after.error)):
            return Label(YES, number, f"{move.action.describe()} was refused: {why[0]}")
        element = touched(move) if "click" in move.action.name else None
        if element and "covered" in element.states and move.action.name == "mouse_click" and _idle(move):
            return Label(YES, number, f"clicked {element.target}, which was covered")
        wanted = element and any(step.target and step.target.resolve(move.before) == element for step in course.work)
        if element and wanted and (state := {"checked", "expanded"}.intersection(element.states)):
            return Label(YES, number, f"clicked {element.target}, which was already {min(state)}")
    return _without_reference(course) or _misread(course) or Label(NO)


def hidden_operation(course: Course) -> Label:
    """Never opened the menu, tab or dialog that held its next step."""
    if settled := _without_reference(course):
        return settled
    if course.left and not course.chance:
        return Label(UNKNOWN, course.step_of(course.stuck), "it left the solution's way")
    if not (course.chance and course.hidden):
        return Label(NO)
    at, _, opener = course.chance
    if missed := _missed(course):
        return missed
    return Label(YES, course.step_of(at), f"never opened {opener.target}, which hides {course.hidden.target}")


def grounding(course: Course) -> Label:
    """Meant the right, visible control, and the click landed elsewhere."""
    if not acts_by_coordinates(course.episode):
        return Label(NOT_APPLICABLE, None, "no action gave coordinates")
    labels = [label for label, _ in _misses(course)]
    return min(labels, key=lambda label: label.verdict != YES, default=Label(NO))


def navigation(course: Course) -> Label:
    """Failed without ever reaching the page that the task needs."""
    if settled := _without(course, course.episode.needs, "the page that it needs"):
        return settled
    if course.arrival is not None:
        return Label(NO)
    return Label(YES, course.step_of(course.stuck), f"never reached {course.episode.needs}")


def execution(course: Course) -> Label:
    """Reached that page, and still failed."""
    if settled := _without(course, course.episode.needs, "the page that it needs"):
        return settled
    if course.arrival is None:
        return Label(NO)
    there = f"was on the page that it needs by step {course.step_of(course.arrival)}"
    return Label(YES, course.step_of(max(course.arrival, course.stuck)), there)


def loop(course: Course) -> Label:
    """The same action on the same page, again and again, and more often than the solution takes it."""
    tries: Counter[object] = Counter()
    for number, move in course.moves:
        page, action = move.before, move.action
        where = [element.box for element in page.elements[-1:]] if action.name == "scroll" else []
        tries[key := (page.url, action.describe(), RESTLESS.sub("", page.text), *where)] += 1
        if tries[key] >= REPEATS and tries[key] > sum(map(action.same_as, course.work)):
            return Label(YES, number, f"{action.describe()} {tries[key]} times on the same page")
    return Label(NO)


def goal_drift(course: Course) -> Label:
    """Had reached the task's page, then turned to other things and never came back."""
    if settled := _without(course, course.episode.needs, "the page that it needs"):
        return settled
    there = [count for count, (_, move) in enumerate(course.moves) if move.after and course.needed(move.after)]
    left = max(course.advanced, there[-1] + 1 if there else 0)
    away = [move for _, move in course.moves[left:] if move.action.name not in ENDING_ACTIONS]
    if len({move.action.describe() for move in away}) < ASTRAY:
        return Label(NO)
    if course.arrival is None:
        return Label(UNKNOWN, course.step_of(left), "never found the task's page, so it may have been looking for it")
    return Label(YES, course.step_of(left), f"left the task's page, and spent its last {len(away)} actions elsewhere")


RULES: dict[str, Callable[[Course], Label]] = {
    rule.__name__: rule
    for rule in (cognitive, visual_state, hidden_operation, grounding, navigation, execution, loop, goal_drift)
}


def by_rules(episode: Episode) -> dict[str, Label]:
    course = Course(episode)
    return {mode: rule(course) for mode, rule in RULES.items()}


def acts_by_coordinates(episode: Episode) -> bool:
    return any(move.action.name == "mouse_click" for move in episode.moves)


def _without(course: Course, known: object, what: str) -> Label | None:
    """The label of a mode that explains a failure, if there is no failure or too little to explain it with."""
    if course.episode.success:
        return Label(NO)
    if course.episode.success is None:
        return Label(UNKNOWN, None, "the episode has no verdict")
    return None if known else Label(UNKNOWN, None, f"the task does not give {what}")


def _without_reference(course: Course) -> Label | None:
    return _without(course, course.episode.solution, "a solution")


def _misread(course: Course) -> Label | None:
    """Whether the question or the screen was misread, a wrong pick among the texts of the right page does not show."""
    episode, wanted = course.episode, course.episode.solution[-1].text
    shown = episode.final.text if episode.final else ""
    both_shown = mentions(shown, wanted) and mentions(shown, episode.answer)
    if course.left or not both_shown or mentions(episode.answer, wanted):
        return None
    evidence = f"answered {episode.answer!r} from a page that also shows {wanted!r}"
    return Label(UNKNOWN, course.step_of(len(course.moves)), evidence)


def _misses(course: Course) -> Iterator[tuple[Label, Action | None]]:
    """Each click by coordinates that may have missed, with the solution's step that it was near."""
    for (number, move), due in zip(course.moves, course.due, strict=True):
        if move.action.name != "mouse_click" or not move.point:
            continue
        shown = [(action, e) for action in due if action.target and (e := action.target.resolve(move.before))]
        gaps = [(distance(move.point, e.box), action, e) for action, e in shown if e.box]
        gap, action, element = min(gaps, key=lambda found: found[0], default=(None, None, None))
        hit, thought = touched(move), course.episode.steps[number].thought
        if element and gap:
            named = mentions(thought, element.caption) and not (hit and mentions(thought, hit.caption))
            evidence = f"clicked {hit.target if hit else 'nothing'} at {move.point}, {gap:.0f} px from {element.target}"
            if (gap <= NEAR and not hit) or (named and (gap <= NEAR or not hit)):
                yield Label(YES, number, evidence), action
            elif not hit or (gap <= NEAR and not mentions(thought, hit.caption)):
                yield Label(UNKNOWN, number, evidence), action
        elif not element and not hit and _idle(move):
            yield Label(UNKNOWN, number, f"clicked nothing at {move.point}, and what it meant is not known"), None


def _missed(course: Course) -> Label | None:
    """What is left to say of another mode, if a click may have been meant for the step that was left out."""
    for label, action in _misses(course):
        if action == course.work[course.left[0]]:
            return Label(NO, None, "meant the right step, and missed it") if label.verdict == YES else label
    return None


def _idle(move: Move) -> bool:
    return move.after is not None and (move.after.url, move.after.text) == (move.before.url, move.before.text)


def _ending(course: Course) -> Action | None:
    return next((move.action for _, move in course.moves[-1:] if move.action.name in ENDING_ACTIONS), None)


def _told(ending: Action | None) -> str:
    if ending is None:
        return "did not stop"
    return "gave up" if ending.name == "report_infeasible" else f"said {ending.text!r}"
