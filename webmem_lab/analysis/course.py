"""How far an episode followed its task's reference solution. An agent may take another way, so steps can be skipped."""

import math
import re
from functools import cached_property
from itertools import dropwhile

from ..records import ENDING_ACTIONS, TYPING, Action, Box, Element, Episode, Move, Observation, mentions, squash


class Course:
    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.work = [action for action in episode.solution if action.name not in ENDING_ACTIONS]
        self.moves = [(number, move) for number, step in enumerate(episode.steps) for move in step.moves]
        self.left = list(range(len(self.work)))  # the solution's steps that were neither taken nor gone round
        self.due: list[list[Action]] = []  # for each move, what the solution could have done instead
        self.advanced = 0  # how many moves it took to get as far as it got
        self.stuck = 0  # and to get to the first step that it left out
        self.arrival: int | None = 0 if self.moves and self.needed(self.moves[0][1].before) else None
        joined = False
        for count, (_, move) in enumerate(self.moves, 1):
            was, due = self.left, self._due()
            self.due.append([self.work[place] for place in due])
            self.left = [place for place in self.left if place not in due or not does(move, self.work[place])]
            if move.after and self.needed(move.after):
                self.arrival = count if self.arrival is None else self.arrival
                joined = joined or self._join(move.after)
            elif move.after and move.after.url != move.before.url:
                self._go_round(move.after)
            self.advanced = count if self.left != was else self.advanced
            self.stuck = count if self.left[:1] != was[:1] else self.stuck

    def needed(self, page: Observation) -> bool:
        return bool(self.episode.needs and re.search(self.episode.needs, page.url))

    def step_of(self, move: int) -> int:
        """The number of the step that made a move. Past the last move, it is the last step."""
        return self.moves[move][0] if move < len(self.moves) else max(len(self.episode.steps) - 1, 0)

    @cached_property
    def chance(self) -> tuple[int, Observation, Element] | None:
        """The first move before which the solution's next step could have been taken, with its page and control."""
        if not (self.left and (target := self.work[self.left[0]].target)):
            return None
        pages = [*(move.before for _, move in self.moves), *filter(None, [self.episode.final])]
        for number, page in enumerate(pages[self.stuck :], self.stuck):
            if element := target.resolve(page):
                return number, page, element
        return None

    @cached_property
    def hidden(self) -> Action | None:
        """The operation that the solution's next step would have brought into view: it opens a menu, tab or dialog."""
        if not self.chance or len(self.left) < 2:
            return None
        (_, page, element), opener, then = self.chance, self.work[self.left[0]], self.work[self.left[1]]
        opens = _in_place(element, page) or "collapsed" in element.states or element.role == "tab"
        return then if (opens or opener.name == "hover" or "right" in opener.args) and not then.on(page) else None

    def _due(self) -> list[int]:
        """The next step. A form's fields may be filled in any order, so with a field comes the rest of its form."""
        fields = next((n for n, place in enumerate(self.left) if self.work[place].name not in TYPING), len(self.left))
        return self.left[: fields + 1]

    def _join(self, page: Observation) -> bool:
        """On the page that the task needs, skip to the first step that belongs there, or to the end if that does."""
        start, end = self.moves[0][1].before, self.episode.solution[-1:]

        def belongs(action: Action) -> bool:
            if not (element := action.target and action.target.resolve(page)) or action.on(start):
                return False  # what the first page has too is the site's menu
            return not element.url or _in_place(element, page) or self.needed(Observation(element.url))

        rest = list(dropwhile(lambda place: not belongs(self.work[place]), self.left))
        if rest or any(last.name == "report_infeasible" or mentions(page.text, last.text) for last in end):
            self.left = rest
        return self.left == rest

    def _go_round(self, page: Observation) -> None:
        """A page named after one of the next two links was reached without them."""
        for count, place in enumerate(self.left[:2], 1):
            target = self.work[place].target
            if target and target.role == "link" and squash(page.title.split("|")[0]) == squash(target.name):
                self.left = self.left[count:]
                return


def distance(point: tuple[int, int], box: Box) -> float:
    """In pixels, and 0 inside the box."""
    (x, y), (left, top, width, height) = point, box
    return math.hypot(max(left - x, 0, x - left - width), max(top - y, 0, y - top - height))


def touched(move: Move) -> Element | None:
    """The control that a move acted on: by its ref, or the smallest under the pointer."""
    if move.action.ref or not (point := move.point):
        return move.before.element(move.action.ref)
    under = [(e.box[2] * e.box[3], e) for e in move.before.elements if e.box and not distance(point, e.box)]
    return min(under, key=lambda found: ("covered" in found[1].states, found[0]))[1] if under else None


def _in_place(link: Element, page: Observation) -> bool:
    return "#" in link.url and link.url.partition("#")[0] == page.url.partition("#")[0]


def does(move: Move, wanted: Action) -> bool:
    """Judged by the effect where it can be, so that keys and coordinates count as refs do."""
    if move.failed or not wanted.target or not (element := wanted.target.resolve(move.before)):
        return False
    if wanted.name in TYPING:
        now = (move.after and wanted.target.resolve(move.after)) or element
        typed = move.action.args[:1] if move.action.ref == element.ref else ()
        return squash(str(wanted.args[0])) in (squash(str(text)) for text in (now.value, *typed))
    if "submit" in element.states and "press" in move.action.name:
        return any(mentions(str(key), "Enter") for key in move.action.args)
    same = (own := touched(move)) is not None and (own == element or bool(element.url and own.url == element.url))
    return same and move.action.name.removeprefix("mouse_") == wanted.name
