"""Files that commands write: whole or absent, and as private as what they replace."""

from pathlib import Path

import pytest

from evidence import InputError, Ledger
from evidence.files.outputs import save
from evidence.records.values import LONGEST_TEXT
from tests.store.tools import files_in, in_child, limit_files


@pytest.mark.parametrize(
    ("command", "name"),
    [("export", "a.csv"), ("report typeface", "a.md"), ("plot typeface", "a.svg")],
)
def test_overwriting_keeps_the_link_and_the_permissions(sample, run, command, name):
    real = Path("real")
    real.write_text("old")
    real.chmod(0o600)
    Path(name).symlink_to(real)
    run(command, "--output", name, "--overwrite")
    assert Path(name).is_symlink()
    assert real.stat().st_size > 100
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_tilde_is_the_home_folder_only_where_it_is_a_folder(sample, run, monkeypatch):
    Path("home").mkdir()
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    run("export --output", "~20 excluded.csv")
    run("import", "~20 excluded.csv", "--db", "~lab.db")
    run("backup ~/saved.db --db ~lab.db")
    assert Ledger("home/saved.db").report("brain-image").samples == 12
    assert "No such file" in run.error("export --output ~no-such-user/a.csv")


def test_a_report_whose_figures_do_not_fit_leaves_nothing(sample, run):
    run("report typeface --output whole.md")
    size = Path("whole.md").stat().st_size
    assert max(map(len, files_in("whole-figures").values())) > size
    before = sorted(Path().rglob("*"))

    def write():
        limit_files(size)
        return run.error("report typeface --output half.md")

    assert "File too large" in in_child(write)
    assert sorted(Path().rglob("*")) == before


def test_a_file_that_cannot_be_replaced_leaves_the_others_as_they_were(monkeypatch):
    old, new, locked = map(Path, ("old", "new", "locked"))
    old.write_text("old")
    locked.write_text("open in another program, on Windows")
    before, replace = files_in(), Path.replace

    def refusing(source, target):
        if "locked" in (source.name, target.name):
            raise PermissionError(13, "Permission denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    with pytest.raises(InputError, match='"locked": Permission denied'):
        save(dict.fromkeys((old, new, locked), b"fresh"), overwrite=True)
    assert files_in() == before


@pytest.mark.parametrize("field", ["notes", "citation", "moderators"])
def test_the_longest_text_that_can_be_logged_can_be_imported_again(ledger, field):
    def given(length):
        text = "=" + '"' * (length - 1)  # which a CSV file lengthens the most
        return {field: {"remark": text} if field == "moderators" else text}

    with pytest.raises(InputError, match="at most 131,000 characters"):
        ledger.log("e", study="s", lr=2, **given(LONGEST_TEXT + 1))
    ledger.log("e", study="s", lr=2, **given(LONGEST_TEXT))
    ledger.export(output="all.csv")
    (again := Ledger("again.db")).import_("all.csv")
    assert b"=" + b'""' * (LONGEST_TEXT - 1) in again.export().content
