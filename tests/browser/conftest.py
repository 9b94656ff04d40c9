import pytest
from fixture_site import serving


@pytest.fixture(scope="module")
def server():
    with serving() as server:
        yield server


@pytest.fixture
def visit(browser, server):
    return lambda name, **settings: browser.reset(f"{server.url}/{name}.html", **settings)
