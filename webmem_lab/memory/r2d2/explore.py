"""Mapping a site before any task, by its links and menus."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from urllib.parse import parse_qsl, urljoin, urlsplit

from ...records import Action, Element, Move, Observation
from ..pages import address, control, is_chrome, same_page
from ..protocol import Sandbox
from .effects import safe_to_open
from .graph import StateGraph

PAGE_ENDINGS = ("htm", "html", "php", "asp", "aspx", "jsp")


@dataclass(frozen=True)
class Lead:
    """A link or a menu that is yet to be opened."""

    page: Observation
    element: Element
    behind: tuple[Action, ...]  # the clicks that show it
    depth: int  # in pages from the first one
    novelty: Hashable

    @property
    def clicks(self) -> tuple[Action, ...]:
        return (*self.behind, Action("click", target=self.element.target))

    @property
    def urgency(self) -> tuple[int, bool, bool, bool]:
        """Page by page: its menus, what is in them, its other navigation, and then the links in its body."""
        return self.depth, not is_chrome(self.element), "collapsed" not in self.element.states, not self.behind


def explore(graph: StateGraph, sandbox: Sandbox, budget: int) -> None:
    """Follow menus and links breadth first, for at most `budget` actions. Nothing is typed, and no form is sent."""
    page = sandbox.reset("explorer")
    graph.visit(page)
    leads, followed = list(_leads(page, (), 0)), set[Hashable]([address(page.url)])
    while leads := [lead for lead in leads if lead.novelty not in followed]:
        lead = min(leads, key=lambda lead: lead.urgency)
        followed.add(lead.novelty)
        actions = _approach(lead, page)
        if (budget := budget - len(actions)) < 0:
            return
        for action in actions:
            before, page = page, sandbox.act(action)
            if page.error:
                break
        else:
            if address(page.url)[0] != address(before.url)[0]:
                continue
            stayed = same_page(page.url, before.url)
            # A link is filed under the page where it was found, from wherever it was followed.
            source = before if stayed else lead.page
            if click := lead.clicks[-1].on(source):
                graph.add([Move(source, click, page)])
            found = _leads(page, lead.clicks, lead.depth) if stayed else _leads(page, (), lead.depth + 1)
            leads += [new for new in found if not (stayed and new.element.target.resolve(before))]


def _approach(lead: Lead, page: Observation) -> tuple[Action, ...]:
    """The fewest actions that follow the lead from this page."""
    on_it = same_page(lead.page.url, page.url)
    there = lead.element.target.resolve(page) if on_it or is_chrome(lead.element) else None
    if there and (on_it or there.url == lead.element.url):
        return lead.clicks[-1:]
    if not same_page(link := urljoin(lead.page.url, lead.element.url), lead.page.url):
        return (Action("goto", (link,)),)
    return (Action("goto", (lead.page.url,)), *lead.clicks)


def _leads(page: Observation, behind: tuple[Action, ...], depth: int) -> Iterator[Lead]:
    found: dict[Hashable, Element] = {}
    for element in sorted(filter(safe_to_open, page.elements), key=lambda element: not is_chrome(element)):
        if (novelty := _novelty(element, page)) and novelty not in found and element.target.resolve(page):
            found[novelty] = element
    return (Lead(page, element, behind, depth, novelty) for novelty, element in found.items())


def _novelty(element: Element, page: Observation) -> Hashable:
    """What links that lead to the same kind of page share. None for one that leaves the site or fetches a file."""
    here, there = urlsplit(page.url), urlsplit(urljoin(page.url, element.url))
    file = there.path.rpartition("/")[2].lower()
    if there[:2] != here[:2] or ("." in file and not file.endswith(PAGE_ENDINGS)):
        return None
    place = address(there.geturl())
    if same_page(there.geturl(), page.url):
        opens = "collapsed" in element.states or (is_chrome(element) and not element.url)
        return control(element) if opens and "expanded" not in element.states else None
    if element.context and not is_chrome(element):  # a list's rows lead to like pages, whatever their names
        return address(page.url), element.label, len(place)
    return (place, *parse_qsl(there.query)) if is_chrome(element) and there.query else place
