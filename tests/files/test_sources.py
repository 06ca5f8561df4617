import pytest

from evidence.errors import InputError
from evidence.files.sources import Upload

RESULTS = "study,n,r\nMüller,40,0.3\n"
DATA = "Größe:y\nä:1\nä:2\nö:4\nö:7\n"
ANOVA = "Source:df:SS\nGröße:1:16\nError:2:5\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("study,stat\nχ² test,t(3) = 1\n", "utf-8"),
        (RESULTS, "utf-8-sig"),
        (RESULTS, "utf-16"),
        ("a,b\n" * 100_000 + "Müller,1", "cp1252"),
    ],
    ids=lambda each: each[:12],
)
def test_the_usual_encodings_are_detected(text, encoding):
    assert Upload("a.csv", text.encode(encoding)).text() == text


def test_import_takes_an_encoding_and_a_delimiter(ledger):
    file = Upload("a.csv", RESULTS.replace(",", ":").encode("mac-roman"))
    report = ledger.import_(file, effect="e", encoding="Mac Roman", delimiter=":")
    assert ledger.show(1).study == "Müller"
    assert list(report.tables[0].read_as) == ["mac-roman", 'parted by ":"']


@pytest.mark.parametrize(
    ("option", "text", "prefix"), [("data", DATA, "y ~ "), ("anova", ANOVA, "")]
)
def test_data_and_tables_take_them_too(ledger, option, text, prefix):
    given = {option: Upload("a.csv", text.encode("mac-roman")), "encoding": "mac-roman"}
    analysis = ledger.anova(**given, delimiter=":", model=prefix + "Größe" if prefix else None)
    result = ledger.calc(**given, delimiter=":", model1=prefix + "1", model2=prefix + "Größe")
    assert analysis.terms[0].f == pytest.approx(16 / (5 / 2))
    assert all("read as: mac-roman" in each.assumptions[0] for each in (analysis, result))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"encoding": "klingon"}, "`encoding` is one such as"),
        ({"encoding": "punycode"}, "`encoding` is one such as"),
        ({"encoding": "base64"}, "`encoding` is one such as"),
        ({"encoding": "utf-8"}, "or text in UTF-8. Save it .* give its `encoding`"),
        ({"delimiter": "commas and tabs"}, "`delimiter` is comma"),
        ({"delimiter": '"'}, "`delimiter` is comma"),
    ],
)
def test_a_bad_choice_is_refused(ledger, given, message):
    with pytest.raises(InputError, match=message):
        ledger.import_(Upload("a.csv", RESULTS.encode("cp1252")), effect="e", **given)
