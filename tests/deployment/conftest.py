import pytest

from tests.deployment.image import Image


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    """The one install that these tests share: a wheel, in an environment of its own."""
    return Image(tmp_path_factory.mktemp("image"))
