import pytest
from jaxcourse import messages


@pytest.fixture(autouse=True)
def english_by_default():
    yield
    messages.set_language("en")
