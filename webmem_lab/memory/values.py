"""The values in a goal, and actions with those values turned into parameters."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scipy.optimize import linear_sum_assignment

from ..browser import ACTIONS
from ..models.encoder import TextEncoder
from ..records import CELL_BREAK, FIELD_ROLES, TYPING, Action, Parameter, Routine, Target, mentions, squash

_VALUE = re.compile(
    r"""["“「](?P<quoted>[^"”」]+)["”」] | (?<!\w)['‘](?P<single>.+?)['’](?!\w)
    | (?P<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)
    | (?P<number>(?<![A-Za-z0-9])(?:[A-Z]+-?)?-?\d(?:[\w./:-]*[A-Za-z0-9])?)
    | (?<=[^.?!]\s)(?P<name>(?![A-Z]{1,4}\b)[A-Z][\w&-]*(?:['’][A-Z]\w+)?(?:\ [A-Z][\w&-]*(?:['’][A-Z]\w+)?)*)""",
    re.VERBOSE,
)
CUE_WORDS = 4


@dataclass(frozen=True)
class Value:
    text: str
    cue: str  # the words that lead up to it


def goal_values(goal: str) -> list[Value]:
    """What a goal spells out: quoted text, addresses, numbers and proper names."""
    values, start = [], 0
    for match in _VALUE.finditer(goal):
        values.append(Value(match[match.lastgroup or 0], _cue(goal[start : match.start()])))
        start = match.end()
    return values


def without_values(goal: str) -> str:
    """The wording that instances of one kind of task share."""
    return " ".join(_VALUE.sub(" ", goal).split())


def shape(text: str) -> str:
    if re.fullmatch(r"\S+@\S+", text):
        return "email"
    return "number" if re.fullmatch(r"[\d.,:/ -]+", text) else "text"


def generalise(name: str, actions: Sequence[Action], goal: str) -> Routine:
    """A routine in which what was typed, chosen or looked for because the goal said so is a parameter."""
    parameters: dict[str, Parameter] = {}
    spelled = sorted((value.text for value in goal_values(goal)), key=len, reverse=True)

    def hole(value: str, about: str) -> str:
        if squash(value) not in parameters:
            before = re.split(rf"(?i)(?<!\w){re.escape(value)}(?!\w)", goal)[0]
            cue = next((v.cue for v in goal_values(goal) if squash(v.text) == squash(value)), _cue(before))
            taken = [parameter.name for parameter in parameters.values()]
            parameters[squash(value)] = Parameter(identifier(about or cue.rpartition(" ")[2], taken), value, cue)
        return f"{{{parameters[squash(value)].name}}}"

    def aim(target: Target) -> Target:
        if target.role not in FIELD_ROLES and (value := next((v for v in spelled if mentions(target.name, v)), "")):
            named = re.sub(re.escape(value), lambda _: hole(value, target.label), target.name, flags=re.IGNORECASE)
            return Target(target.role, named)
        cells = target.context.split(CELL_BREAK)
        if value := next((v for v in spelled if mentions(target.context, v)), ""):
            return replace(target, context=hole(value, ""))
        return replace(target, context=cells[0])

    def lift(action: Action) -> Action:
        args, target = action.args, action.target
        if action.name in TYPING and args and mentions(goal, str(args[0])):
            args = (hole(str(args[0]), (target.name or target.label) if target else ""), *args[1:])
        return Action(action.name, args, target=target and aim(target))

    lifted = tuple(map(lift, actions))
    return Routine(name, lifted, tuple(parameters.values()))


def guess_arguments(routine: Routine, goal: str, encoder: TextEncoder) -> tuple[str, ...] | None:
    """The goal's values for a routine's parameters, matched by shape and cue. None if one has no value."""
    wanted, offered = routine.parameters, goal_values(goal)
    if not wanted:
        return ()
    known = {squash(value.text) for value in offered}
    offered += [Value(p.example, p.cue) for p in wanted if mentions(goal, p.example) and squash(p.example) not in known]
    if len(offered) < len(wanted):
        return None
    cues = encoder.encode([value.cue for value in offered])
    fit = encoder.encode([p.cue for p in wanted]) @ cues.T
    fit += encoder.encode([p.name.replace("_", " ") for p in wanted]) @ cues.T
    fit += encoder.encode([p.example for p in wanted]) @ encoder.encode([value.text for value in offered]).T
    alike = [[shape(p.example) == shape(value.text) for value in offered] for p in wanted]
    rows, columns = linear_sum_assignment(fit + [[10 * same for same in row] for row in alike], maximize=True)
    if not all(alike[row][column] for row, column in zip(rows, columns, strict=True)):
        return None
    return tuple(offered[column].text for column in columns)


def adapt(actions: Sequence[Action], learned_for: str, goal: str, encoder: TextEncoder) -> tuple[Action, ...]:
    """Actions taken for one goal, with the values of another. Those that the new goal has no value for are left out."""
    routine = generalise("", actions, learned_for)
    if (arguments := guess_arguments(routine, goal, encoder)) is not None:
        return routine.bind(*arguments)
    blanked = routine.bind(*[""] * len(routine.parameters))
    return tuple(action for action, blank in zip(routine.actions, blanked, strict=True) if action == blank)


def identifier(words: str, taken: Sequence[str] = ()) -> str:
    """A Python name made of these words that is not yet taken, by these names or by a browser action."""
    parts = dict.fromkeys(re.findall(r"[a-z][a-z0-9]*", words.lower()))  # a field with two labels repeats its words
    stem = "_".join(list(parts)[:6]) or "value"
    stem += "_" * (keyword.iskeyword(stem) or stem in ACTIONS)
    return next(name for n in range(1, len(taken) + 2) if (name := stem if n == 1 else f"{stem}_{n}") not in taken)


def _cue(before: str) -> str:
    return " ".join(re.findall(r"\w+", before.lower())[-CUE_WORDS:])
