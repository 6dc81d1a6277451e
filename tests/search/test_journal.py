from heldout.search.journal import Journal


def test_values_outlive_the_process_under_the_same_key_and_version_only(tmp_path, monkeypatch):
    Journal(tmp_path, "key", []).put("a/b: 0", (1, 2.5))
    assert Journal(tmp_path, "key", []).get("a/b: 0") == (1, 2.5)
    assert Journal(tmp_path, "key", []).get("a/b: 1") is None
    assert Journal(tmp_path, "other", []).get("a/b: 0") is None
    monkeypatch.setattr("heldout.search.journal.VERSION", "99")
    assert Journal(tmp_path, "key", []).get("a/b: 0") is None


def test_a_damaged_entry_is_ignored_and_can_be_written_again(tmp_path):
    journal = Journal(tmp_path, "key", [])
    journal.put("a", "value")
    [path] = tmp_path.rglob("*.zip")
    path.write_bytes(path.read_bytes().replace(b'"value"}', b'"vague"}'))
    assert journal.get("a") is None
    journal.put("a", 2)
    assert journal.get("a") == 2


def test_clearing_drops_every_key_and_nothing_else(tmp_path):
    (tmp_path / "other").touch()
    Journal(tmp_path, "old", []).put("a", 1)
    Journal(tmp_path, "new", []).clear()
    assert [each.name for each in tmp_path.iterdir()] == ["other"]


def test_without_a_folder_nothing_is_kept():
    journal = Journal(None, "key", [])
    journal.put("a", 1)
    assert journal.get("a") is None
