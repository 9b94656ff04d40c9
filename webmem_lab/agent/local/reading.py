"""What the local agent makes of its goal, and of what it has done so far."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...memory.protocol import Situation
from ...memory.values import Value, goal_values, without_values
from ...models.encoder import TextEncoder, Vectors
from ...records import Action, Element, Move, Observation, mentions, squash

QUESTION = re.compile(r"\?|^(what|which|who|when|where|how|tell|get|give|report|look up|count)\b", re.IGNORECASE)
VISIT = re.compile(
    r"^(open|go|show|view|display|list|navigate|take me|bring up|visit|pull up|see|find)\b", re.IGNORECASE
)
SEARCH = re.compile(r"search|filter|find|query|go\b", re.IGNORECASE)
FILLER = frozenset(
    "a an the of to for in on at by with and or is are was as it its this that me my our please i we us from".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Reading:
    situation: Situation
    encoder: TextEncoder

    @property
    def goal(self) -> str:
        return self.situation.goal

    @property
    def page(self) -> Observation:
        return self.situation.page

    @cached_property
    def values(self) -> list[Value]:
        return goal_values(self.goal)

    @cached_property
    def wording(self) -> str:
        return without_values(self.goal)

    @cached_property
    def asks(self) -> bool:
        return bool(QUESTION.search(self.wording))

    @cached_property
    def visits(self) -> bool:
        return not self.asks and bool(VISIT.search(self.wording))

    @cached_property
    def phrases(self) -> Vectors:
        """Every run of one to three of the goal's words, since a control names only a part of the goal."""
        words = [word for word in re.findall(r"\w+", self.wording.lower()) if word not in FILLER]
        runs = [" ".join(words[at : at + size]) for size in (1, 2, 3) for at in range(len(words) - size + 1)]
        return self.encoder.encode(runs or [self.goal])

    def relevance(self, texts: list[str]) -> list[float]:
        """How well each text names the goal, or a part of it: about 0 to 1."""
        vectors = self.encoder.encode([_gist(text) for text in texts])
        part, whole = (vectors @ self.phrases.T).max(axis=1), vectors @ self.encoder.encode([self.wording])[0]
        return (0.55 * part + 0.45 * whole).tolist()

    def likeness(self, one: str, other: str) -> float:
        return float(self.encoder.similarity(_gist(one), [_gist(other)])[0])

    def named_in(self, text: str) -> list[Value]:
        return [value for value in self.values if mentions(text, value.text)]

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        return self.situation.moves

    def times_done(self, action: Action) -> int:
        return sum(_identity(move.action) == _identity(action) for move in self.moves)

    @cached_property
    def entered(self) -> set[str]:
        """The texts that it has typed or chosen."""
        return {squash(str(m.action.args[0])) for m in self.moves if _enters(m) and m.action.args}

    @cached_property
    def unsent(self) -> list[Element]:
        """The fields that it has changed since it last sent a form or left a page."""
        fields: list[Element] = []
        for move in self.moves:
            if _enters(move) and move.action.target and (field := move.action.target.resolve(self.page)):
                fields.append(field)
            elif sends(move) or (move.after and move.after.url != move.before.url):
                fields.clear()
        return fields

    @cached_property
    def saved(self) -> bool:
        """Whether its last move sent a form that was no search."""
        return bool(self.moves) and sends(last := self.moves[-1]) and not SEARCH.search(_caption(last.action))

    @cached_property
    def headline(self) -> str:
        headings = [element.name for element in self.page.content if element.role == "heading"]
        return " ".join([self.page.title.split("|")[0].strip(), *headings[:1]])


def sends(move: Move) -> bool:
    element = move.before.element(move.action.ref)
    return not move.failed and (move.action.name == "press" or bool(element and "submit" in element.states))


def _enters(move: Move) -> bool:
    ticks = move.action.target and move.action.target.role in ("checkbox", "radio")
    return not move.failed and (move.action.name in ("fill", "select_option") or bool(ticks))


def _caption(action: Action) -> str:
    return (action.target.name or action.target.label) if action.target else ""


def _identity(action: Action) -> tuple[object, ...]:
    return action.name, action.args, action.target


def _gist(text: str) -> str:
    """Digits mean nothing to the encoder, and leaving them out lets most texts come from its cache."""
    return re.sub(r"\d+", "0", squash(text))[:80]
