"""Small invented episodes, for tests of the store."""

from webmem_lab.records import Action, Element, Episode, Item, Move, Observation, Routine, Step, Target, Usage


def page(number, text="A page"):
    elements = (Element("e1", "link", f"Next {number}", (1, 2, 30, 10), states=("covered",)),)
    return Observation(f"http://site.localhost/{number}", "Title", text, elements, screenshot=b"image %d" % number)


def episode(name="one", text="A page", **fields):
    click = Action("click", ref="e1", target=Target("link", "Next 0"))
    route = Item("Go on", 0.9, "earlier", "route-1", routine=Routine("go", (click,), kind="route"), memory="r2d2")
    note = Item(text, 0.2, "earlier", "note-1", image=b"crop", memory="agmem")
    first, last = page(0, text), page(1)
    moves = (Move(first, click, last, point=(5, 6)),)
    steps = (
        Step(first, Action("go"), moves, recall=(route, note), used=("route-1",), routine_end="finished"),
        Step(last, Action("send_msg_to_user", (text,)), view=first),
    )
    usual = {"success": True, "agent": "plain", "suite": "toy", "usage": (Usage("actor", "local", 2, 30),)}
    return Episode(text, steps, final=last, id=name, **{**usual, **fields})
