import os

import pytest


def lacking(what, how):
    """Skip for want of a program, unless this run must prove everything."""
    message = f"{what} is not installed: {how}"
    if os.environ.get("INKDIGIT_TESTS_REQUIRE_ALL") == "1":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)
