def test_keys_are_made_listed_and_revoked(inkdigit):
    made = inkdigit("keys create shop --role public --origin https://shop.example --rate-limit 9")
    assert made.out.startswith("ink_") and made.out.count("\n") == 1
    assert inkdigit("keys create ann --expires 2999-01-31 --json").json["role"] == "client"
    assert inkdigit("keys revoke shop").status == 0
    assert [row[:6] for row in inkdigit("keys list --csv").rows[1:]] == [
        ["ann", "client", "active", "2999-01-31 00:00Z", "", ""],
        ["shop", "public", "revoked", "", "9", "https://shop.example"],
    ]
    assert "no key 'shop'" in inkdigit("keys revoke shop").failure


def test_a_key_that_could_not_work_is_refused_in_a_line(inkdigit):
    assert "at least one origin" in inkdigit("keys create shop --role public").failure
    assert "'reviewer'" in inkdigit("keys create shop --role boss").failure


def test_the_link_holds_the_admins_key_in_its_fragment(inkdigit, tmp_path, monkeypatch):
    link = inkdigit("keys link").out
    assert link == f"http://localhost:8000/#key={(tmp_path / '.home/admin.key').read_text()}"
    monkeypatch.setenv("INKDIGIT_ADMIN_KEY", "a b&c")
    link = inkdigit("keys link --url https://example.org/ink/").out
    assert link == "https://example.org/ink/#key=a%20b%26c\n"


def test_a_restore_names_the_keys_that_only_the_backup_vouches_for(inkdigit, monkeypatch, tmp_path):
    inkdigit("keys create shop")
    inkdigit("backup monday")
    assert inkdigit("restore monday --overwrite").out == "Restored.\n"
    monkeypatch.setenv("INKDIGIT_HOME", str(tmp_path / "fresh"))
    assert "work: 'shop'" in inkdigit("restore monday").out
