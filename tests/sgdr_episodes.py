"""Invented episodes on an invented library site, for tests that need no browser."""

from itertools import pairwise

from webmem_lab import Action, Element, Episode, Experience, Move, Observation, Step


def page(title, *controls, text=""):
    """A control is `role name`, or `role name=value`."""
    parts = [(role, *rest.partition("=")[::2]) for role, rest in (control.split(" ", 1) for control in controls)]
    elements = tuple(Element(f"e{at}", role, name, value=value) for at, (role, name, value) in enumerate(parts))
    url = f"http://library.localhost/{title.lower().replace(' ', '-')}"
    return Observation(url, title, "\n".join([title, *controls, text]), elements)


def episode(goal, *visits, answer="Done.", **about):
    """A visit is a page and the call made there. The last is a page alone."""
    *acted, final = visits
    stops = [*acted, (final, f"send_msg_to_user({answer!r})"), (final, "")]
    moves = [Move(seen, Action.parse(call).on(seen), after) for (seen, call), (after, _) in pairwise(stops)]
    steps = tuple(Step(move.before, move.action, (move,)) for move in moves)
    return Episode(goal, steps, answer=answer, final=final, **{"success": True, "id": goal, **about})


HOME = page("Home", "link Books", "link Members")
BOOKS = page("Books", "textbox Title", "button Search")
MEMBERS = page("Members", "textbox Email", "button Invite")


def find_book(title="Dune", shelf="B12", **about):
    return episode(
        f'On which shelf is the book "{title}"?',
        (HOME, "click('e0')"),
        (BOOKS, f"fill('e0', {title!r})"),
        (page("Books", f"textbox Title={title}", "button Search"), "click('e1')"),
        (page("Search results", f"link {title}"), "click('e0')"),
        page("Book details", text=f"Shelf {shelf}"),
        answer=shelf,
        **about,
    )


def invite(email="ada@example.org", **about):
    return episode(
        f"Invite {email} to become a member",
        (HOME, "click('e1')"),
        (MEMBERS, f"fill('e0', {email!r})"),
        (page("Members", f"textbox Email={email}", "button Invite"), "click('e1')"),
        page("Invitation sent"),
        **about,
    )


def taught(memory, *episodes):
    for taken in episodes:
        memory.learn(Experience.of(taken))
    return memory
