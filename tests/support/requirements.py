import os
import shutil

import pytest


def lacking(what, how):
    """Skip for want of a program, unless this run must prove everything."""
    message = f"{what} is not installed: {how}"
    if os.environ.get("INKDIGIT_TESTS_REQUIRE_ALL") == "1":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def program(name, package=None):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return found or lacking(name, f"`apt-get install {package or name}`, or put it on PATH")
