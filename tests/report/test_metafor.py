"""The script is run, and metafor must print what `meta` found."""

import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evidence import Ledger
from evidence.report.saving import save_document

_NUMBER = re.compile(r"-?\d*\.?\d+(?:e[-+]?\d+)?")


@cache
def has(package):
    check = ["Rscript", "-e", f"quit(status = !nzchar(system.file(package = '{package}')))"]
    return bool(shutil.which("Rscript")) and not subprocess.run(check, check=False).returncode


def printed(ledger, meta, then=""):
    """Each heading of the output, with its text."""
    needed = ["metafor", "numDeriv", *["clubSandwich"] * (meta.interval == "robust")]
    if not all(map(has, needed)):
        pytest.skip(f"needs Rscript with {', '.join(needed)}")
    save_document(ledger, meta, "check.R")
    Path("check.R").write_text(Path("check.R").read_text("ascii") + then)
    done = subprocess.run(["Rscript", "check.R"], capture_output=True, check=False)
    assert b"Error" not in done.stderr, done.stderr.decode()
    assert done.returncode == 0
    _, *parts = re.split(r"^== (.*) ==$", done.stdout.decode(errors="replace"), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def on_one_line(text, *expected):
    for line in text.splitlines():
        found = np.array(_NUMBER.findall(line), dtype=float)
        if all(np.isclose(found, each, rtol=5e-4, atol=2e-4).any() for each in expected):
            return
    pytest.fail(f"{expected} is on no line of {text}")


@pytest.fixture(scope="module")
def literature(tmp_path_factory):
    """Correlations in samples in labs, and trials whose arms share a control."""
    rng, rows = np.random.default_rng(5), []
    labs = rng.normal(0, 0.15, 9)
    for study in range(27):
        shared = {"study": f"S{study}", "lab": f"L{study % 9}", "n": int(rng.integers(30, 200))}
        shared |= {"setting": ["field", "Lab", "online"][study // 2 % 3], "age": 20 + study % 7}
        shared |= {"paid": ["no", "yes"][study % 2], "dose": study**0.5 if study > 2 else None}
        true = 0.15 + labs[study % 9] + rng.normal(0, 0.1)
        for outcome in range(1 + study % 3):
            r = np.tanh(true + rng.normal(0, 0.1) + rng.normal(0, shared["n"] ** -0.5))
            rows.append({"effect": "r", "outcome": f"O{outcome}", "r": r.round(3), **shared})
    ledger = Ledger(tmp_path_factory.mktemp("literature") / "l.db", author="tester")
    ledger.import_(pd.DataFrame(rows), confirm=True)
    for trial in range(8):
        for outcome in "AB"[: 1 + trial % 2]:
            control = {"n2": 30 + 7 * trial, "mean2": round(rng.normal(5, 0.3), 3), "sd2": 1}
            for arm in range(1 + trial % 3):
                treated = {"n1": 25 + 9 * arm, "mean1": round(rng.normal(5.4, 0.3), 3), "sd1": 1}
                sample = f"T{trial} arm {arm}"
                ledger.log(
                    "arms", f"T{trial}", sample=sample, outcome=outcome, **treated, **control
                )
    return ledger


@pytest.mark.parametrize(
    ("effect", "options"),
    [
        ("r", {"moderator": ["dose", "setting"]}),
        ("r", {"method": "dl", "knapp_hartung": True, "moderator": "paid*age"}),
        ("r", {"method": "pm", "moderator": ["paid", "paid*setting", "age"], "together": True}),
        ("r", {"method": "common", "factor": "age"}),
        ("r", {"method": "ml", "cluster": "lab", "moderator": "dose"}),
        ("r", {"robust": True, "cluster": "lab", "rho": 0.3, "moderator": ["setting", "dose"]}),
        ("r", {"robust": True, "method": "common", "moderator": "outcome"}),
        ("r", {"robust": True, "where": "outcome=O0", "moderator": "paid"}),
        ("arms", {"robust": True}),
        ("arms", {"raw": True}),
    ],
    ids=str,
)
def test_metafor_prints_the_same_estimates(literature, effect, options):
    meta = literature.meta(effect, **options)
    sections, pooled = printed(literature, meta), meta.pooled
    model = sections[f"{effect}: pooled estimate"]
    mean = sections.get("Robust estimate", model)
    on_one_line(mean, pooled.estimate, pooled.se, *pooled.ci)
    on_one_line(model, pooled.q)
    if meta.prediction:
        on_one_line(mean, *meta.prediction)
    if back := meta.back_transformed:
        on_one_line(mean, back.estimate, *back.ci)
    for level in meta.variances:
        on_one_line(sections["Intervals for the variances"], level.variance, *level.ci)
    if meta.heterogeneity.tau2_ci:
        on_one_line(
            sections["Intervals for the variances"], pooled.tau2, *meta.heterogeneity.tau2_ci
        )
    for other in meta.other_rhos:
        on_one_line(sections[f"With rho = {other.rho:g}"], other.estimate, *other.ci)

    fitted = [text for heading, text in sections.items() if heading.startswith("Moderator")]
    for found, text in zip(meta.moderators, fitted, strict=True):
        on_one_line(text, found.test.statistic, found.test.df1, *filter(None, [found.test.df2]))
        for term in found.coefficients[meta.asked.together :]:
            if not (meta.asked.together and found.name == "paid × setting"):
                on_one_line(text, term.estimate, term.se, *term.ci)
        if found.name != "age" or not meta.asked.together:
            for level in found.levels:
                on_one_line(text, level.estimate, level.se, *level.ci)

    small, selection = meta.small_studies, meta.selection
    on_one_line(sections["Egger's test"], small.egger.t, small.egger.df, small.egger.p)
    lines = {"PET": small.pet, "PEESE": small.peese, "Trim and fill": small.trim_and_fill}
    for heading, found in lines.items():
        on_one_line(sections[heading], found.estimate, *found.ci)
    if not selection.problem:
        on_one_line(sections["Selection model"], selection.estimate, *selection.ci)
    for each in meta.influence:
        on_one_line(sections["Leave one out"], each.estimate_without, each.ci_low_without)


def test_names_stay_text_in_r(ledger):
    names = ['He said "no"', "C:\\new\\table", "Müller 王小明 😀", "it's `x` # 5%", '"); stop("']
    levels = ['a"b', "é\\"]
    for at, name in enumerate(names):
        moderators = {"if": at**2, 'größe "x"': levels[at % 2]}
        ledger.log(
            'x "\\é', name, estimate=at**3 / 90, se=0.1 + at / 50, metric="g", moderators=moderators
        )
    meta = ledger.meta('x "\\é', moderator=["if", 'größe "x"'], where='study!=a\nstop("b")')
    codes = 'heading("codes")\nfor (x in c(dat$study, levels(d[[4]]))) cat(utf8ToInt(x), "\\n")\n'
    lines = printed(ledger, meta, codes)["codes"].strip().splitlines()
    read = ["".join(chr(int(code)) for code in line.split()) for line in lines]
    assert read == names + levels


def test_the_script_says_what_it_leaves_out_and_is_only_for_meta(sample, run):
    run("meta brain-image --cluster date --output x.R")
    header = Path("x.R").read_text("ascii").partition("library")[0]
    assert "evidence meta brain-image --cluster date --as-of" in header
    assert re.search("NOT reproduce.*Bayes factor.*several levels", header, re.S)
    assert ".docx, .html, .md or .tex" in run.error("report brain-image --output y.R")
