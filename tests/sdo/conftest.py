from pathlib import Path

import pytest


@pytest.fixture
def page(browser):
    return browser.reset(Path(__file__).with_name("kettle.html").resolve().as_uri())
