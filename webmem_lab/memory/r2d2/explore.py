"""Mapping a site before any task, by its links and menus."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl, urljoin, urlsplit

from ...records import Action, Element, Move, Observation
from ..pages import address, control, is_chrome
from ..protocol import Sandbox
from .effects import safe_to_open
from .graph import StateGraph

PAGE_ENDINGS = ("", "htm", "html", "php", "asp", "aspx", "jsp")


@dataclass(frozen=True)
class Lead:
    """A link that is yet to be followed."""

    url: str  # where it was seen
    clicks: tuple[Action, ...]  # the menus that hold it, then the link
    site_wide: bool


def explore(graph: StateGraph, sandbox: Sandbox, budget: int) -> None:
    """Follow menus first and then other links, breadth first, for at most `budget` actions. Nothing is typed."""
    page = sandbox.reset("explorer")
    graph.visit(page)
    seen: set[object] = {address(page.url)}
    menus, links = deque[Lead](), deque[Lead]()

    def look(page: Observation, behind: tuple[Action, ...] = ()) -> None:
        found = list(_leads(page, behind, seen))
        if behind:  # an open menu is finished before the next is opened
            menus.extendleft(reversed([lead for lead in found if lead.site_wide]))
        else:
            menus.extend(lead for lead in found if lead.site_wide)
        links.extend(lead for lead in found if not lead.site_wide)

    look(page)
    while menus or links:
        lead = (menus or links).popleft()
        actions = _approach(lead, page)
        if (budget := budget - len(actions)) < 0:
            return
        moves = []
        for action in actions:
            if aimed := action.on(page):
                moves.append(Move(page, aimed, page := sandbox.act(action), failed=bool(page.error)))
        graph.add([move for move in moves if move.action.name != "goto"])
        if moves and not page.error:
            stayed = moves[-1].before.url.partition("#")[0] == page.url.partition("#")[0]
            look(page, lead.clicks if stayed else ())


def _approach(lead: Lead, page: Observation) -> tuple[Action, ...]:
    """The fewest actions that follow the lead from this page."""
    if lead.site_wide or lead.url == page.url:
        for at in reversed(range(len(lead.clicks))):
            target = lead.clicks[at].target
            if (element := target and target.resolve(page)) and "covered" not in element.states:
                return lead.clicks[at:]
    return (Action("goto", (lead.url,)), *lead.clicks)


def _leads(page: Observation, behind: tuple[Action, ...], seen: set[object]) -> Iterator[Lead]:
    for element in page.elements:
        key = safe_to_open(element) and _novelty(element, page)
        if key and key not in seen and element.target.resolve(page):
            seen.add(key)
            yield Lead(page.url, (*behind, Action("click", target=element.target)), is_chrome(element))


def _novelty(element: Element, page: Observation) -> object:
    """What links that lead to the same kind of page share. None for one that leaves the site or fetches a file."""
    here, there = urlsplit(page.url), urlsplit(urljoin(page.url, element.url))
    if (there.scheme, there.netloc) != (here.scheme, here.netloc):
        return None
    if "." in (file := there.path.rpartition("/")[2]) and file.rpartition(".")[2].lower() not in PAGE_ENDINGS:
        return None
    place = address(there.geturl())
    if not element.url or (element.url.startswith("#") and place == address(page.url)):
        return control(element) if is_chrome(element) or "collapsed" in element.states else None
    if element.context and not is_chrome(element):  # a list's rows lead to like pages, whatever their names
        return (place[:2], len(place), element.label, address(page.url))
    return (place, *parse_qsl(there.query)) if is_chrome(element) and there.query else place
