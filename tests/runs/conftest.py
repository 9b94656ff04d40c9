import pytest
from toy_study import serving


@pytest.fixture(scope="session")
def url():
    with serving() as address:
        yield address
