"""How time and memory grow with ten times the input, in ledgers where nothing is marked."""

from functools import cache, partial

from jobs import subjects
from timing import EVIDENCE, Row, call, process

from evidence import Ledger
from evidence.options import flag


def commands(bench):
    def timed(job, ledger, file):
        words = [_filled(bench, word, file) for word in _words(job)]
        db = bench.copies(ledger) if job.writes else ledger
        return process(EVIDENCE, *words, "--db", db, repeats=1 if bench.small else 2)

    return _rows(bench, "Command", lambda job: f"`{' '.join(_words(job))}`", timed)


def python(bench):
    def name(job):
        given = [job.first] * bool(job.first) + [f"{k}={v}" for k, v in (job.options or {}).items()]
        return None if job.command_only else f"`{job.method}({', '.join(given)})`"

    def timed(job, ledger, file):
        def run(opened):
            def value(text):
                return made() if callable(made := _filled(bench, text, file)) else made

            method = getattr(opened, "import_" if job.method == "import" else job.method)
            options = {key: value(each) for key, each in (job.options or {}).items()}
            method(*[value(job.first)] * bool(job.first), **options)

        copy = bench.copies(ledger)
        return call(run, lambda: Ledger(copy() if job.writes else ledger), repeats=3)

    return _rows(bench, "Python", name, timed)


def pages(bench):
    from evidence.web.app import create_app
    from evidence.web.settings import Settings

    def timed(job, ledger, _):
        def get(client):
            if (response := client.get(job.page)).status_code != 200:
                raise RuntimeError(f"{job.page} gave {response.status}")

        # A new application each time, so that nothing is served from its memory.
        return call(get, lambda: create_app(Settings(db=ledger)).test_client(), repeats=3)

    return _rows(bench, "Page", lambda job: job.page and f"`{job.page}`", timed)


def _rows(bench, interface, name_of, timed):
    def measure(job, sizes, made):
        small, large = (timed(job, *made(size)) for size in sizes)
        memory = [f"{large.megabytes / small.megabytes:.1f}×"] if small.megabytes else []
        return [small, large, f"{large.seconds / small.seconds:.1f}×", *memory]

    for subject in subjects():
        made, (small, large) = cache(partial(subject.make, bench)), subject.sizes
        headers = interface, f"{small:,} {subject.unit}", f"{large:,}", "Time"
        headers += ("Memory",) * (interface == "Command")
        for job in subject.jobs:
            if name := name_of(job):
                yield Row(headers, name, partial(measure, job, subject.sizes, made))


def _words(job):
    words = [job.method, job.first] if job.first else [job.method]
    for name, value in (job.options or {}).items():
        words += [flag(name)] if value is True else [flag(name), str(value)]
    return words


def _filled(bench, value, file):
    if isinstance(value, str) and value.startswith("NEW."):
        return bench.fresh(value.removeprefix("NEW."))
    return file if value == "INPUT" else value
