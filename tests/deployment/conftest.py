import filecmp
import shutil
import sys
from importlib.util import cache_from_source
from pathlib import Path

import pytest

from tests.deployment.image import Image


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    """The one install that these tests share: a wheel, in an environment of its own."""
    image = Image(tmp_path_factory.mktemp("image"))
    [packages] = image.root.glob("opt/*/lib/*/site-packages")
    lend_bytecode(packages)
    return image


def lend_bytecode(packages):
    """Saves the image compiling those libraries' modules that it shares with this process."""
    for module in list(sys.modules.values()):
        ours = getattr(module, "__dict__", {}).get("__file__") or ""
        theirs = packages / ours.partition("/site-packages/")[2]
        if theirs.suffix != ".py" or not theirs.exists() or not filecmp.cmp(ours, theirs, False):
            continue
        if Path(cache_from_source(ours)).exists():
            theirs.unlink()  # it may be a hard link into uv's cache
            shutil.copy2(ours, theirs)  # bytecode is valid only with its source's time
            (theirs.parent / "__pycache__").mkdir(exist_ok=True)
            shutil.copyfile(cache_from_source(ours), cache_from_source(theirs))
