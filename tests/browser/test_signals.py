import pytest
from fixture_site import do, named

BANNER = "document.body.insertAdjacentHTML('beforeend', '<div>Cookies? <button>Accept</button></div>')"
TOAST = "document.body.insertAdjacentHTML('beforeend', '<div role=status>Hello</div>')"


def test_typing_and_clocks_fire_nothing_on_a_page_that_never_goes_quiet(browser, server):
    browser.reset(f"{server.url}/restless.html?with-a-request-that-hangs")
    assert browser.act(do("fill", "Name", "Ada")).signals == ()
    pressed = browser.act(do("click", "Press"))
    assert "Pressed" in pressed.text and pressed.signals == ()
    assert browser.act("noop(200)").signals == browser.signals() == ()


@pytest.mark.parametrize(
    ("change", "signals"),
    [
        (BANNER, ("new_element", "exogenous")),
        (TOAST, ("exogenous",)),
        ("document.querySelector('nav').remove()", ("exogenous",)),
        ("document.querySelector('nav').hidden = true", ("exogenous",)),
        ("history.pushState(0, '', '?moved')", ("url", "exogenous")),
        ("document.querySelector('.card p').textContent = '£9.00'", ()),
    ],
)
def test_a_change_between_actions_waits_until_it_is_observed(browser, visit, change, signals):
    visit("records")
    browser.evaluate(change)
    assert browser.signals() == browser.signals() == browser.observe().signals == signals
    assert browser.signals() == ()


def test_a_banner_is_not_lost_when_the_next_action_leaves_the_page(browser, visit):
    visit("records")
    browser.evaluate(BANNER)
    assert browser.act(do("click", "New order")).signals == ("url", "new_element", "exogenous")


def test_an_older_timer_that_fires_during_an_action_is_not_the_agents_doing(browser, visit):
    visit("late")
    browser.evaluate(f"(function wait() {{ setTimeout(() => (out.textContent ? {TOAST} : wait()), 1) }})()")
    assert "exogenous" in browser.act(do("click", "Load")).signals + browser.act("noop(50)").signals


def test_only_watched_values_are_heard(browser, visit):
    page = visit("records")
    browser.evaluate("document.querySelector('.card p').textContent = '£9.00'")
    assert browser.signals(watch=[named(page, "£3.00").ref]) == ("value",)
    assert browser.signals(watch=[named(page, "£4.00").ref, named(page, "More").ref]) == ()


def test_the_hook_runs_after_the_observation_and_until_reset(browser, visit):
    visit("records")
    browser.after_action = lambda: browser.evaluate(TOAST)
    assert "Hello" not in browser.act("noop()").text
    assert browser.signals() == ("exogenous",)
    visit("records")
    assert browser.after_action is None
