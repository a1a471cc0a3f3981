import pytest

from app import cores


@pytest.mark.parametrize(
    ("quota", "usable"), [("max 100000", 6), ("150000 100000", 2), ("900000 100000", 6), (None, 6)]
)
def test_a_containers_quota_limits_the_cores(monkeypatch, tmp_path, quota, usable):
    monkeypatch.setattr(cores.os, "sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setattr(cores, "CPU_QUOTA", tmp_path / "cpu.max")
    if quota:
        cores.CPU_QUOTA.write_text(quota + "\n")
    assert cores.usable_cores() == usable
