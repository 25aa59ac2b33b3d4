import pytest

from .serving import exploring


@pytest.fixture(scope="package")
def address():
    with exploring("--no-browser") as found:
        yield found
