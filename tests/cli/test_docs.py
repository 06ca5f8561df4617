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
from tests.paths import REFERENCE, ROOT, SAMPLE

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", *MANUAL]
TEXT = {page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8") for page in PAGES}
# The other pages start from the sample ledger.
FROM_NOTHING = ["README", "tutorial", "designs", "models", "importing"]
MULTI_LAB = "docs/multi-lab.md"
BLOCK = re.compile(r"^```(\w+) ?(.*)\n((?s:.*?))^```", re.MULTILINE)
# The commands that need a browser or a database server have tests of their own.
RUNNABLE = re.compile(r"^(?:\$ )?evidence (?!serve|.*postgresql://)", re.MULTILINE)


def squeezed(text):
    return " ".join(text.split())


def commands(page):
    return [found for _, _, body in BLOCK.findall(page) for found in RUNNABLE.findall(body)]


def follow(run, page):
    """Do what a page's code blocks say, in order, and give the number of commands run."""
    count = 0
    for kind, name, body in BLOCK.findall(page):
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
                if RUNNABLE.match(command):
                    words = shlex.split(command, comments=True)[1:]
                    refused = command.endswith("# exits with 1")
                    printed = squeezed(run._run("", words, None, succeeds=not refused).output)
                    for part in map(squeezed, shown.split("...")):
                        assert part in printed, command
                        printed = printed.partition(part)[2] if part else printed
                    count += 1
    return count


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize(
    "name", [name for name, text in TEXT.items() if commands(text) and name != MULTI_LAB]
)
def test_a_page_can_be_followed(run, name, sample_file):
    if Path(name).stem not in FROM_NOTHING:
        shutil.copy(sample_file, "evidence.db")
    assert follow(run, TEXT[name]) == len(commands(TEXT[name]))


def test_the_python_examples_of_the_reference_run(run):
    follow(run, TEXT["docs/reference.md"])
    assert Ledger("lab.db").report("typeface").samples == 1


def test_the_multi_lab_tutorial_reaches_its_verdict_in_five_commands(run, ledger):
    assert follow(run, TEXT[MULTI_LAB]) <= 5
    quoted = squeezed(" ".join(re.findall(r"^> (.*)", TEXT[MULTI_LAB], re.MULTILINE)))
    assert quoted in Path("smile.html").read_text(encoding="utf-8")
    assert (ledger.report("smile").exclusions.sites, bool(quoted)) == (12, True)


@pytest.mark.parametrize("name", TEXT)
def test_every_code_block_names_its_language(name):
    assert "" not in re.findall(r"^```(.*)", TEXT[name], re.MULTILINE)[::2]


def test_ci_runs_the_readme_s_test_command():
    [command] = [line for line in TEXT["README.md"].splitlines() if "bin/pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_documented_and_has_an_example_that_uses_its_options(run, name):
    assert f"| `evidence {name}` |" in TEXT["docs/reference.md"]
    shown = run(f"{name} --help")
    description, _, options = shown.partition("\nOptions:")
    examples = description.partition("Example")[2]
    assert f"evidence {name}" in examples
    assert set(re.findall(r"--[\w-]+", examples)) <= set(re.findall(r"--[\w-]+", options))
    assert hasattr(Ledger, name) or name in ("import", "plot", "serve")


def test_every_method_and_field_is_documented():
    methods = [name for name, _ in inspect.getmembers(Ledger, callable) if name[0] != "_"]
    reference = TEXT["docs/reference.md"]
    assert [m for m in methods if m not in COMMANDS and f"`{m}`" not in reference] == []
    assert [m for m in methods if not getattr(Ledger, m).__doc__] == []
    words = set(re.findall(r"\w+", " ".join(TEXT.values()).replace("-", "_")))
    assert [name for name in FIELDS if name not in words and f"__{name}" not in words] == []


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", SAMPLE / "README.md", REFERENCE / "README.md"],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not resolves(link, page)] == []


def test_pages_that_the_source_names_exist():
    named = {
        link
        for folder in ("evidence", "migrations", "benchmarks", "tests")
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".html", ".R")
        for link in re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", file.read_text(encoding="utf-8"))
    }
    assert "docs/ledger.md" in named
    assert [link for link in named if not resolves(link, ROOT / "README.md")] == []


def test_the_index_lists_every_page():
    names = [page.relative_to(ROOT / "docs").as_posix() for page in MANUAL]
    assert [name for name in names if f"]({name})" not in TEXT["docs/README.md"]] == ["README.md"]


def test_every_reference_file_says_where_it_comes_from():
    sources = (REFERENCE / "README.md").read_text(encoding="utf-8")
    data = [file.name for file in REFERENCE.iterdir() if file.suffix in (".json", ".csv")]
    assert [name for name in data if f"`{name}`" not in sources] == []
