"""Carrying out the Dockerfile must never change the host that runs the tests."""

import pytest

from tests.deployment.image import Image


@pytest.mark.parametrize(
    "step",
    [
        "RUN touch {outside}",
        "RUN python -m venv {outside}",
        "RUN python -c pass >{outside}",
        "RUN python -c pass && touch ../../outside",
        "RUN python -c $(touch {outside})",
        "RUN useradd --help; touch {outside}",
        "RUN python -m pip install --help",
        "WORKDIR {outside}",
        "COPY README.md {outside}",
    ],
)
def test_a_step_that_would_reach_outside_is_refused(step, tmp_path):
    (folder := tmp_path / "image").mkdir()
    step = step.format(outside=tmp_path / "outside").split(maxsplit=1)
    with pytest.raises(AssertionError, match=r"this host|hidden"):
        Image(folder, [("FROM", "base"), step])
    assert not (tmp_path / "outside").exists()


def test_a_step_that_installs_system_packages_is_left_out(tmp_path):
    Image(tmp_path, [("FROM", "base"), ("RUN", "apt-get --version > version")])
    assert not list(tmp_path.rglob("version"))
