import csv
import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from evidence import Ledger
from evidence.errors import InputError
from evidence.files.sources import Upload
from evidence.forms.catalogue import FORMS
from tests.paths import REFERENCE

FORMULA = '=HYPERLINK("x"), "y"'


@pytest.fixture
def awkward(sample):
    """The sample, with results of each kind under names that readers stumble over."""
    fields = {"moderators": {"d": "NA", "year": 3, "-x": "@y"}, "notes": "two\nlines"}
    sample.log("-e", study="Mean", mean=0.1 + 0.2, sd=1 / 3, n=9, reverse=True, **fields)
    sample.log("-e", study="Total", sample="1", stat="t(38) = −1.04", design="between")
    sample.log("-e", study="NA", sample="1", primary=True, r=0.2, n=30, date="2013-05")
    sample.log("-e", study="007", lr="1e1100")
    sample.log("-e", study=FORMULA, means="1, 2, 4", sds="1, 1, 2", ns="10", contrast="-1, 0, 1")
    sample.effect("-e", description="+ a claim", smallest_d=0.2)
    return sample


def comparable(report):
    plain = report.to_dict()["effects"]
    for effect in plain:
        del effect["provenance"]
    return plain


@pytest.mark.parametrize("format", ["csv", "xlsx", "json"])
def test_export_then_import_gives_the_same_reports(awkward, format):
    awkward.export(output=f"all.{format}")
    copy = Ledger("copy.db")
    added = copy.import_(f"all.{format}").added
    assert comparable(copy.report(steps=True)) == comparable(awkward.report(steps=True))
    for name in ("input", "moderators", "notes", "details", "conditions"):
        for result in range(added - 4, added + 1):
            assert getattr(copy.show(result), name) == getattr(awkward.show(result), name)
    assert awkward.import_(f"all.{format}").unchanged == added


@pytest.mark.parametrize("table", ["results", "steps", "metafor"])
def test_text_never_becomes_a_formula(awkward, table):
    text = awkward.export("-e", table=table).content.decode()
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert f"'{FORMULA}" in cells
    assert all(cell[1].isdigit() for cell in cells if cell.startswith(("=", "+", "-", "@")))
    book = openpyxl.load_workbook(
        io.BytesIO(awkward.export("-e", table=table, format="xlsx").content)
    )
    cells = [cell for row in book.active for cell in row]
    assert FORMULA in [cell.value for cell in cells]
    assert all(cell.data_type != "f" for cell in cells)


def test_the_metafor_table_has_the_reference_effect_sizes(sample, run):
    table = pd.read_csv(io.StringIO(run("export --table metafor")))
    both = pd.read_csv(REFERENCE / "studies.csv").merge(table, on=["effect", "study"])
    assert len(both) == 81
    assert list(both["yi"]) == pytest.approx(list(both["g"]), abs=1e-6)
    assert list(both["vi"]) == pytest.approx(list(both["var_g"]), abs=1e-6)


def test_the_metafor_table_has_a_row_for_each_sample_and_names_what_is_left_out(ledger):
    for outcome, estimate in (("a", 0.2), ("b", 0.4)):
        fields = {"estimate": estimate, "variance": 0.1, "metric": "g"}
        ledger.log("e", study="A", outcome=outcome, moderators={"m": outcome, "k": 1}, **fields)
    ledger.log("e", study="B", lr=3)
    exported = ledger.export("e", table="metafor")
    [row] = exported.to_frame().to_dict("records")
    assert (row["yi"], row["vi"], row["k"]) == pytest.approx((0.3, 0.1, 1))
    assert "m" not in row
    assert '"B"' in exported.notes[0]


def test_steps_follow_filters(sample, run):
    steps = run.json("export brain-image --table steps --role replication")["steps"]
    report = sample.report("brain-image", where="role=replication")
    assert [step["step"] for step in steps] == list(range(1, 11))
    assert steps[-1]["cumulative_log_bf"] == pytest.approx(report.log_bf)


def test_a_file_is_replaced_only_when_asked_and_a_ledger_never(sample, run):
    Path("a.csv").write_text("mine")
    assert "--overwrite" in run.error("export -o a.csv")
    assert "database" in run.error("export -o evidence.db --format csv --overwrite")
    assert "Wrote 12 rows" in run("export brain-image -o a.csv --overwrite")
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "evidence.db"]


def test_the_template_is_empty_and_has_a_sound_example_of_each_form(ledger, run):
    run("template t.xlsx")
    with pytest.raises(InputError, match="no rows"):
        ledger.import_("t.xlsx")
    assert len(ledger.import_("t.xlsx", sheet="Examples", dry_run=True).forms) == len(FORMS)
    book = openpyxl.load_workbook("t.xlsx")
    row = {"effect": "e", "study": "Ours", "r": 0.2, "n": 40}
    book["Results"].append([row.get(cell.value) for cell in book["Results"][1]])
    book.save(file := io.BytesIO())
    assert [r.study for r in ledger.import_(Upload("t.xlsx", file.getvalue())).results] == ["Ours"]


@pytest.mark.parametrize("format", ["xlsx", "json"])
def test_the_file_drawer_and_retractions_travel_too(ledger, format):
    ledger.log("e", study="A", r=0.2, n=40)
    ledger.log("e", study="B", r=0.9, n=40, primary=True)
    ledger.log("e", study="C", r=0.4, n=40)
    ledger.retract(2, reason="wrong column")
    ledger.retract("C", reason="fraud")
    ledger.register("e", study="Planned", planned_n=80, lab="NA", date="2020")
    ledger.register("later", study="Dropped", notes="=1+1")
    ledger.abandon("later", study="Dropped", reason="no money")
    ledger.effect("idea", new=True, description="Not yet tested")
    ledger.export(output=f"a.{format}")
    copy = Ledger("copy.db")
    copy.import_(f"a.{format}")
    assert comparable(copy.report(steps=True)) == comparable(ledger.report(steps=True))
    assert (copy.report("e").retracted, copy.report("e").planned) == (2, 1)
    assert [(p.status, p.planned_n, p.notes) for p in copy.drawer().studies] == [
        *(("planned", 80, None), ("abandoned", None, "=1+1"))
    ]
    assert copy.check().ok
    assert copy.import_(f"a.{format}").entry is None
    assert "2 retracted results, 2 registrations" in ledger.export().notes[0]
    copy.undo(1, reason="wrong ledger")
    assert (len(copy.report().effects), copy.drawer().studies) == (0, ())

    # A retracted row neither blocks nor amends the result that replaced it.
    ledger.log("e", study="B", r=0.1, n=40, primary=True)
    ledger.export(output=f"b.{format}")
    other = Ledger("other.db")
    other.log("e", study="B", r=0.1, n=40, primary=True)
    assert other.import_(f"b.{format}", update=True).amended == 0
    assert other.report("e").log_lr == pytest.approx(ledger.report("e").log_lr)


def test_the_metafor_table_can_give_every_result_with_its_sample(ledger, run):
    fields = {"variance": 0.1, "metric": "g"}
    ledger.log("e", study="A", outcome="a", estimate=0.2, primary=True, **fields)
    ledger.log("e", study="B", estimate=0.3, moderators={"result_id": "x"}, **fields)
    ledger.log("e", study="C", sample="A", outcome="c", estimate=0.4, **fields)
    ledger.log("e", study="D", lr=3)
    exported = ledger.export("e", table="metafor", every_result=True)
    table = exported.to_frame()
    assert table[["study", "sample", "result_id", "yi"]].values.tolist() == [
        ["A", "A", 1, 0.2],
        ["C", "A", 3, 0.4],
        ["B", "B", 2, 0.3],
    ]
    assert table.sample_id.duplicated().tolist() == [False, True, False]
    assert table.moderator_result_id.iloc[2] == "x"
    assert [note.split('"')[1] for note in exported.notes] == ["D"]
    assert "--every-result is for" in run.error("export --every-result")
