import re

import pytest

from app.errors import BadSettings
from app.settings import Settings, load_settings
from tests.support.processes import ROOT


def test_every_setting_is_documented_and_nothing_else():
    page = (ROOT / "docs/settings.md").read_text()
    documented = re.findall(r"^\| `INKDIGIT_(\w+)`", page, re.MULTILINE)
    assert sorted(documented) == sorted(name.upper() for name in Settings.model_fields)


def test_lists_are_comma_separated_and_keys_are_never_shown(monkeypatch):
    monkeypatch.setenv("INKDIGIT_API_KEYS", "first-key, second-key,")
    settings = load_settings()
    assert [key.get_secret_value() for key in settings.api_keys] == ["first-key", "second-key"]
    assert "first-key" not in repr(settings)


def test_an_empty_variable_counts_as_unset(monkeypatch):
    for name in ("ADMIN_KEY", "API_KEYS", "PORT"):
        monkeypatch.setenv(f"INKDIGIT_{name}", "")
    assert load_settings().keyless
    assert load_settings().port == 8000


def test_a_blank_admin_key_does_not_admit_a_blank_header(monkeypatch):
    monkeypatch.setenv("INKDIGIT_ADMIN_KEY", " ")
    with pytest.raises(BadSettings, match="INKDIGIT_ADMIN_KEY"):
        load_settings()


def test_overrides_beat_the_environment_unless_they_are_none(monkeypatch):
    monkeypatch.setenv("INKDIGIT_PORT", "9000")
    assert (load_settings(port=None).port, load_settings(port=9001).port) == (9000, 9001)


def test_a_bad_value_names_its_variable(monkeypatch):
    monkeypatch.setenv("INKDIGIT_STORE_INK", "yes")
    with pytest.raises(BadSettings, match=r"INKDIGIT_STORE_INK.*'none'"):
        load_settings()


def test_the_default_home_is_in_the_users_own_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("INKDIGIT_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert load_settings().home == tmp_path / ".inkdigit"


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("API_KEYS", " , ", "lists nothing"),
        ("API_KEYS", " ", "lists nothing"),
        ("CORS_ORIGINS", "https://forms.example/", "as https://forms.example,"),
        ("CORS_ORIGINS", "https://Forms.example:443", "as https://forms.example,"),
        ("CORS_ORIGINS", "forms.example", "no origin"),
        ("CORS_ORIGINS", "https://*.example", "no origin"),
        ("TRUSTED_PROXIES", "nginx", "network"),
        ("HOME", "~nobody-at-all/ink", "nobody's home"),
    ],
)
def test_a_setting_that_could_never_work_is_refused(monkeypatch, name, value, advice):
    monkeypatch.setenv(f"INKDIGIT_{name}", value)
    with pytest.raises(BadSettings, match=f"INKDIGIT_{name}.*{advice}"):
        load_settings()
