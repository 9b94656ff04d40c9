import pytest
from agmem_site import Library


@pytest.fixture(scope="session")
def library(browser, tmp_path_factory):
    return Library(browser, tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="session")
def successes(library):
    return [library.add("Ada Byron"), library.renew("Emma"), library.add("Kofi Mensah"), library.renew("Kokoro")]
