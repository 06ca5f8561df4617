"""Sheets whose plain reading is wrong, and sheets whose columns only their author can name."""

import math

import openpyxl
import pytest

from evidence.errors import InputError
from evidence.files.sources import Upload
from evidence.records.transfers import ImportRefusedError

MEANS = "n1,mean1,sd1,n2,mean2,sd2"
ROW = "20,5,2,20,4,2"
G = 0.5 * math.exp(math.lgamma(19) - math.lgamma(18.5)) / math.sqrt(19)  # Hedges (1981), df = 38


def load(ledger, text, name="file.csv", **options):
    return ledger.import_(Upload(name, text.encode()), effect="e", **options)


def estimates(report):
    return [row.estimate for row in report.results if row.status == "new"]


@pytest.mark.parametrize(
    ("text", "question", "choice", "expected"),
    [
        (f"study,group1,{MEANS}\nA,control,{ROW}\nB,drug,{ROW}", "sign-group1", "flip", [-G, G]),
        (
            "study,g,se,favours\nA,.5,.2,drug\nB,.3,.2,control",
            "sign-favours",
            "flip control",
            [0.5, -0.3],
        ),
        (
            "study,g,se,Fits hypothesis\nA,.5,.2,yes\nB,.3,.2,no",
            "sign-fits-hypothesis",
            "flip no",
            [0.5, -0.3],
        ),
        ("study,g,se,status\nA,.5,.2,ok\nB,.3,.2,retracted", "exclude-status", "omit", [0.5]),
        (f"study,{MEANS},error\nA,{ROW},SE", "quantity-error", "converted", [G]),
        ("study,r,n,type\nA,.5,40,beta", "quantity-type", "converted", [math.atanh(0.5)]),
        ("study,g,lower,upper,CI level\nA,.5,.2,.8,90", "quantity-ci-level", "converted", [0.5]),
        (f"study,{MEANS},m1_post,sd1_post,m2_post\nA,{ROW},9,2,4", "unread", "ignore", [G]),
        ("study,g,se,M pre,SD pre,M post\nA,.5,.2,3,1,4", "unread", "ignore", [0.5]),
        (
            "study,nt,nc,ep1t,ep1c,ep2t,ep2c\nA,40,50,10,25,1,2",
            "result",
            "ep1t vs ep1c",
            [-math.log(3)],
        ),
        (
            "study,waward,wtotal,maward,mtotal\nA,10,40,25,50",
            "result",
            "maward vs waward",
            [math.log(3)],
        ),
        (
            "study,lh.le,lh.re,rh.le,rh.re\nA,10,30,25,25",
            "result",
            "lh.le vs rh.le",
            [-math.log(3)],
        ),
        ("study,depr,n\nA,10,40", "result", "depr", [-math.log(3)]),
        ("study,y1i,v1i,y2i,v2i\nA,1.5,.2,2.5,.3", "result", "y2i", [2.5]),
        ("study,N,mean,SE,corr\nA,20,-4.5,2.1,.5", "result", "mean", [-4.5]),
    ],
)
def test_one_answer_settles_it(ledger, text, question, choice, expected):
    with pytest.raises(ImportRefusedError) as refusal:
        load(ledger, text)
    assert [each.name for each in refusal.value.report.questions] == [question]
    assert estimates(load(ledger, text, answer={question: choice})) == pytest.approx(expected)


def test_a_guess_at_the_columns_brings_its_own_questions_to_the_recipe(ledger, tmp_path):
    text, recipe = "study,depr,n\nA,10,40\nA,30,90\nB,,50", tmp_path / "recipe.toml"
    with pytest.raises(ImportRefusedError) as refusal:
        load(ledger, text, recipe=recipe)
    assert refusal.value.report.command is None
    edited = recipe.read_text().replace('# merge-n = ""', 'merge-n = "separate"')
    recipe.write_text(edited.replace("# result =", "result =").replace("# skip_i", "skip_i"))
    assert estimates(load(ledger, text, recipe=recipe)) == pytest.approx(
        [-math.log(3), -math.log(2)]
    )


def test_a_recipe_for_unknown_columns_has_the_other_questions(ledger, tmp_path):
    with pytest.raises(ImportRefusedError, match="No columns"):
        load(ledger, "who,size,doubt\nA,.5,.2\nB,.3,.1", recipe=tmp_path / "recipe.toml")
    assert 'study = "who"' in (tmp_path / "recipe.toml").read_text()


def test_a_later_mean_has_the_size_of_its_group(ledger):
    header = "study,n_t,m_t,sd_t,n_c,m_c,sd_c,m_t_post,sd_t_post,m_c_post,sd_c_post"
    text, answer = f"{header}\nA,20,1,1,20,1,1,5,2,4,2", {"treatment": "t_post vs c_post"}
    assert estimates(load(ledger, text, answer=answer)) == pytest.approx([G])


def test_a_letter_after_the_year_names_another_paper(ledger):
    report = load(ledger, f"author,year,{MEANS}\nLee,2010a,{ROW}\nLee,2010b,21,5,2,20,4,2")
    assert [row.study for row in report.results] == ["Lee 2010a", "Lee 2010b"]


def test_a_study_that_is_held_without_its_letter_keeps_its_name(ledger):
    load(ledger, f"author,year,{MEANS}\nLee,2010,{ROW}")
    assert load(ledger, f"author,year,{MEANS}\nLee,2010a,{ROW}").unchanged == 1


@pytest.mark.parametrize("column", ["country,US,China", "design,rct,cct", "Sex,f,m"])
def test_rows_of_other_people_are_not_merged_unasked(ledger, column):
    text = "study,g,se,{}\nA,.5,.2,{}\nA,.1,.2,{}".format(*column.split(","))
    with pytest.raises(ImportRefusedError, match="would count as one sample") as refusal:
        load(ledger, text)
    load(ledger, text, **refusal.value.report.suggestion)
    assert ledger.report("e").pooled.samples == 2


def test_the_files_own_sizes_give_the_sign_only_if_they_have_signs(ledger):
    top = "study,Plain_n,Plain_m,Plain_sd,Brain_n,Brain_m,Brain_sd,yi\nA,20,4,2,20,5,2,1\n"
    with pytest.raises(ImportRefusedError, match="Which is group 1"):
        load(ledger, top + "B,20,3,2,20,4,2,1")
    assert estimates(load(ledger, top + f"B,{ROW},-1")) == pytest.approx([G, -G])


def test_a_total_that_counts_other_arms_does_not_block(ledger):
    report = load(ledger, "study,n,events1,n1,events2,n2\nA,140,10,40,25,50")
    assert estimates(report) == pytest.approx([-math.log(3)])
    assert "more than the two groups" in report.notes[0].message


def test_an_unclear_number_is_named_and_not_taken_for_a_missing_design(ledger):
    with pytest.raises(ImportRefusedError, match='"1,200"') as refusal:
        load(ledger, f'study,{MEANS}\nA,"1,200",5,2,"1,100",4,2')
    assert not refusal.value.report.questions


def test_a_test_typed_with_full_width_marks_is_read(ledger):
    text = "A: F（1，38） = 2.5\nB: F(1, 38) = 2.5"
    first, second = load(ledger, text, "tests.txt", set={"design": "between"}).results
    assert first.stat == second.stat


def test_raw_data_has_the_same_guards_against_unseen_cells(ledger, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "raw.xlsx"
    book.active.append(["id", "group", "score", "double"])
    for at, score in enumerate([5, 6, 4, 7, 3, 2, 4, 1]):
        book.active.append([at, "ab"[at // 4], score, "=2*C9" if at == 7 else 2 * score])
    book.active.row_dimensions[3].hidden = True
    book.save(path)
    with pytest.raises(InputError, match=r'hides row 3.*"id = hidden" to `as_is`'):
        ledger.calc(data=path, model2="score ~ group")
    assert ledger.calc(data=path, model2="score ~ group", as_is="id = hidden").n == 8
    assert ledger.calc(data=path, model2="score ~ group", where="id != 1").n == 7
    with pytest.raises(InputError, match="D9 has no saved value"):
        ledger.calc(data=path, model2="double ~ group", as_is="id = hidden")
