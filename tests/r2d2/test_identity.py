import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmem_lab import Element, Observation
from webmem_lab.memory.pages import PageIndex, address, same_page

NAMES = st.text("abcdefgh", min_size=3, max_size=8)
NUMBERS = st.integers(0, 10**9)


def page(path, title, *controls):
    elements = tuple(Element(f"e{at}", *control.split(" ", 1)) for at, control in enumerate(controls))
    return Observation(f"http://site.invalid{path}", title, elements=elements)


@given(st.lists(st.tuples(NUMBERS, NUMBERS, st.times(), NAMES), min_size=2, max_size=5))
def test_a_state_survives_numbers_counters_clocks_and_record_names(visits):
    index = PageIndex()
    pages = [
        page(f"/orders/{number}?t={clock}#top", f"{name} | Orders", f"button Inbox ({count})", f"button Sync {clock}")
        for number, count, clock, name in visits
        for clock in [clock.isoformat("seconds")]
    ]
    assert len({index.add(seen) for seen in pages}) == len({index.state(seen) for seen in pages}) == 1


@given(st.lists(NAMES, min_size=2, max_size=5, unique=True))
def test_named_records_are_one_kind_and_its_name_never_changes(names):
    index = PageIndex()
    kinds = {index.add(page(f"/f/{name}", f"{name} - Forum", "button Subscribe", "button Sort")) for name in names}
    assert kinds == {f"site.invalid/f/{names[0]}"}
    assert index.kinds[kinds.pop()].pattern == ("site.invalid", "f", "*")


@given(st.text())
def test_any_path_has_an_address_that_an_anchor_does_not_change(path):
    url = "http://site.invalid/" + path.replace("#", "")
    assert address(url) == address(f"{url}#anchor")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("/orders", "Orders", "textbox Buyer", "button Search"), ("/staff", "Staff", "textbox Role", "button Search")),
        (("/user", "Users", "button Find", "textbox Login"), ("/user?new", "New user", "button Add", "textbox Name")),
        (("/tag", "Tag", "button Save", "textbox Name"), ("/tag7", "Tag 7", "button Save", "textbox Name")),
        (("/#/inbox", "Mail"), ("/#/settings", "Mail")),
    ],
)
def test_different_pages_stay_apart(one, other):
    index = PageIndex()
    assert index.add(page(*one)) != index.add(page(*other))


def test_a_record_keeps_its_kind_on_another_tab_but_not_on_another_form():
    index, everywhere = PageIndex(), ("textbox Search",)
    index.add(page("/", "Home", *everywhere))
    kind = index.add(page("/item/1", "Tent", *everywhere, "button Save", *(f"textbox {c}" for c in "abcdef")))
    assert index.kind(page("/item/2", "Lamp", *everywhere, "button Save", *(f"textbox {c}" for c in "uvwxyz"))) == kind
    assert index.kind(page("/item/2?ask", "Really?", *everywhere, "button Yes")) is None


def test_an_open_menu_or_panel_is_another_state(lived, taught):
    index, moves = taught("detour").graph.pages, lived["detour"].moves
    assert [index.opened(move.after) for move in moves] == [(), ("sales",), (), ("filters",), (), ()]
    assert index.state(moves[2].after) == index.state(moves[4].after) != index.state(moves[3].after)
    assert index.kind(moves[2].after) == index.kind(moves[3].after)


def test_only_an_anchor_leaves_the_page_the_same():
    assert same_page("http://a.invalid/x", "http://a.invalid/x#notes")
    assert not same_page("http://a.invalid/#/x", "http://a.invalid/#/y")
