import pytest

from tests.explorer.serving import exploring


@pytest.fixture(scope="package")
def address():
    with exploring("--no-browser") as found:
        yield found
