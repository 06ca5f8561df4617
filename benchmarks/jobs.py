"""What is timed at two sizes: each job as a command, as a Python call and as a page."""

from collections.abc import Callable
from dataclasses import dataclass

import workloads

from evidence import Ledger

_PLAN = {"model2": "score ~ cue", "contrast": "valid - invalid", "by": "lab"}
_RULE = {"smallest_d": 0.2, "stop_for": 20, "stop_against": 20, "max_n": 1_000_000}


@dataclass(frozen=True)
class Job:
    """A method of `Ledger`, with the keywords from which its command's options are spelt.

    In a value, INPUT stands for the subject's input file, and NEW.x for a file that is yet to be
    written. A job that `writes` gets its own copy of the ledger. `page` shows the same thing.
    """

    method: str
    first: str = ""
    options: dict | None = None
    page: str = ""
    writes: bool = False
    command_only: bool = False


@dataclass(frozen=True)
class Subject:
    """`make(bench, size)` gives a ledger and an input file."""

    unit: str
    sizes: tuple[int, int]
    make: Callable
    jobs: list[Job]


def _lab(bench, effects):
    return bench.ledger(effects, "uneven"), None


def _effect(bench, studies):
    return bench.ledger(1, studies), None


def _literature(bench, results):
    return bench.imported(bench.literature(results))[0], None


def _almost_empty(bench):
    path = bench.fresh("db")()
    Ledger(path).log("ours", study="ours", r=0.2, n=50)
    return path


def _file_to_import(bench, effects):
    return _almost_empty(bench), bench.lab(effects, "uneven")


def _ledger_to_merge(bench, effects):
    return _almost_empty(bench), bench.ledger(effects, "uneven")


def _registered(bench, sites):
    path, count = bench.fresh("db")(), bench.size(sites)
    Ledger(path).register("e", study="S", sites=count, planned_n=count * 200, **_PLAN, **_RULE)
    return path, bench.csv(f"sites-{sites}", lambda rng: workloads.participants(rng, count, 200))


def _project(bench, sites):
    path, file = _registered(bench, sites)
    Ledger(path).log("e", study="S", data=file)
    return path, file


def _document(method, format, first="effect-0", **options):
    kind = "replication" if method == "replicate" else method
    query = "&".join(f"{name}={value}" for name, value in {"effect": first, **options}.items())
    options["output"] = f"NEW.{format}"
    return Job(method, first, options, f"/{kind}.{format}?{query}", command_only=True)


def _figure(name):
    options, page = {"figure": name, "output": "NEW.svg"}, f"/figure/{name}/svg?effect=effect-0"
    return Job("plot", "effect-0", options, page, command_only=True)


def subjects():
    of_lab = [
        Job("report", page="/"),
        Job("report", options={"steps": True}),
        Job("report", options={"as_of": 1}, page="/?as_of=1"),
        _document("report", "html", first=""),
        Job("report", "effect-3", page="/effect?name=effect-3"),
        Job("log", "effect-3", {"study": "new", "r": 0.2, "n": 50}, writes=True),
        Job("effect", "effect-3", {"unselected": "yes", "reason": "ours"}, writes=True),
        Job("replicate"),
        Job("list"),
        Job("history", page="/history"),
        Job("drawer", page="/drawer"),
        Job("check"),
        Job("export", options={"output": "NEW.csv"}, page="/results.csv"),
        Job("export", options={"table": "steps", "output": "NEW.csv"}, page="/steps.csv"),
        Job("backup", "NEW.db"),
        Job("copy", "NEW.db"),
        Job("undo", "1", {"reason": "the wrong file"}, writes=True),
    ]
    of_effect = [
        Job("report", "effect-0", page="/effect?name=effect-0"),
        Job("meta", "effect-0", {"moderator": "date"}, "/effect/meta?name=effect-0&moderator=date"),
        Job("replicate", "effect-0"),
        Job("plan", "effect-0", page="/effect/plan?name=effect-0"),
        Job("export", "effect-0", {"output": "NEW.csv"}, "/effect/downloads?name=effect-0"),
        *map(_figure, ("trail", "forest", "funnel")),
    ]
    # At 300 studies a forest names every row, over many pages, which is the slowest case.
    documents = [
        *(_document("report", format) for format in ("docx", "html", "tex")),
        *(_document("meta", format, moderator="date") for format in ("docx", "html", "tex", "R")),
        _document("replicate", "docx"),
    ]
    robust = {"robust": True, "cluster": "source", "moderator": "task"}
    of_literature = [
        Job("meta", "e", {"cluster": "source"}, "/effect/meta?name=e&cluster=source"),
        Job("meta", "e", robust, "/effect/meta?name=e&robust=yes&cluster=source&moderator=task"),
    ]
    of_project = [
        Job("report", "e", page="/effect?name=e"),
        Job("registration", "e", page="/registration?effect=e"),
        Job("replicate", "e", {"prior_d": 0.3}),
        Job("drawer", "e", page="/effect/drawer?name=e"),
        Job("register", "e", {"study": "T", **_PLAN, **_RULE, "pilot": "INPUT"}, writes=True),
    ]
    import_, merge = (Job(method, "INPUT", writes=True) for method in ("import", "merge"))
    by_site = Job("log", "e", {"study": "S", "data": "INPUT"}, writes=True)
    return [
        Subject("effects", (300, 3000), _lab, of_lab),
        Subject("effects", (300, 3000), _file_to_import, [import_]),
        Subject("effects", (300, 3000), _ledger_to_merge, [merge]),
        Subject("studies", (300, 3000), _effect, of_effect),
        Subject("studies", (30, 300), _effect, documents),
        Subject("clustered results", (2000, 20_000), _literature, of_literature),
        Subject("sites", (20, 200), _registered, [by_site]),
        Subject("sites", (20, 200), _project, of_project),
    ]
