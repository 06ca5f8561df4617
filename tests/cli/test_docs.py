"""The manual: its commands run, its output is what they print, and nothing is missing from it."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

from evidence import Ledger
from evidence.cli.app import COMMANDS
from evidence.records.fields import FIELDS
from tests.paths import ROOT, SAMPLE

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = {page.stem: page.read_text(encoding="utf-8") for page in PAGES}
FROM_NOTHING = ["README", "tutorial", "reference", "models", "designs"]
ON_THE_SAMPLE = ["reading", "replication", "planning", "meta"]
ON_THE_SAMPLE += ["exporting", "history", "reports"]


def squeezed(text):
    return " ".join(text.split())


def follow(run, page):
    """Do what a page's code blocks say, in order, and give the number of commands run."""
    count = 0
    for kind, name, body in re.findall(r"^```(\w+) ?(.*)\n((?s:.*?))^```", page, re.MULTILINE):
        body = body.replace("\\\n", " ")
        if name:
            Path(name).write_text(body, encoding="utf-8")
        elif kind == "python":
            exec(body, {})
        elif kind in ("sh", "console"):
            steps = (
                re.split(r"^\$ ", body, flags=re.MULTILINE)
                if kind == "console"
                else body.splitlines()
            )
            for command, _, shown in (step.partition("\n") for step in steps):
                if command.startswith("evidence ") and not command.startswith("evidence serve"):
                    printed = squeezed(run("", *shlex.split(command, comments=True)[1:]))
                    for part in shown.split("..."):
                        assert squeezed(part) in printed, command
                    count += 1
    return count


@pytest.mark.parametrize("name", FROM_NOTHING + ON_THE_SAMPLE)
def test_a_page_can_be_followed(run, name, sample_file):
    if name in ON_THE_SAMPLE:
        shutil.copy(sample_file, "evidence.db")
        shutil.copytree(SAMPLE, "sample_db")
        Path("docs").mkdir()
    assert follow(run, TEXT[name]) > 0 or name == "reference"


@pytest.mark.parametrize("name", TEXT)
def test_every_code_block_names_its_language(name):
    assert "" not in re.findall(r"^```(.*)", TEXT[name], re.MULTILINE)[::2]


def test_ci_runs_the_readme_s_test_command():
    [command] = [line for line in TEXT["README"].splitlines() if "bin/pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_documented_and_has_an_example_that_uses_its_options(run, name):
    assert f"| `evidence {name}` |" in TEXT["reference"]
    shown = run(f"{name} --help")
    description, _, options = shown.partition("\nOptions:")
    examples = description.partition("Example")[2]
    assert f"evidence {name}" in examples
    assert set(re.findall(r"--[\w-]+", examples)) <= set(re.findall(r"--[\w-]+", options))
    assert hasattr(Ledger, name) or name in ("import", "plot", "serve")


def test_every_method_and_field_is_documented():
    methods = [name for name, _ in inspect.getmembers(Ledger, callable) if name[0] != "_"]
    assert [m for m in methods if m not in COMMANDS and f"`{m}`" not in TEXT["reference"]] == []
    assert [m for m in methods if not getattr(Ledger, m).__doc__] == []
    words = set(re.findall(r"\w+", " ".join(TEXT.values()).replace("-", "_")))
    assert [name for name in FIELDS if name not in words and f"__{name}" not in words] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere_and_the_readme_links_every_page(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", TEXT[page.stem])
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.stem == "README" or f"(docs/{page.name})" in TEXT["README"]


def test_the_multi_lab_tutorial_reaches_its_verdict_in_five_commands(run, ledger):
    assert follow(run, TEXT["multi-lab"]) <= 5
    quoted = squeezed(" ".join(re.findall(r"^> (.*)", TEXT["multi-lab"], re.MULTILINE)))
    assert quoted in Path("smile.html").read_text(encoding="utf-8")
    assert (ledger.report("smile").exclusions.sites, bool(quoted)) == (12, True)
