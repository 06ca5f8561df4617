"""`Ledger`'s signatures and docstrings declare every command's options."""

import inspect
import pkgutil
from importlib import import_module

import pytest

import evidence
from evidence import InputError, Ledger, records
from evidence.cli.commands import COMMANDS
from evidence.options import Kind, documented, keywords, options_of
from evidence.records.base import Record
from evidence.report.views import VIEWS

METHODS = [name for name, _ in inspect.getmembers(Ledger, callable) if name[0] != "_"]


@pytest.mark.parametrize("name", ["__init__", *METHODS])
def test_every_parameter_is_documented(name):
    method = getattr(Ledger, name)
    parameters = set(inspect.signature(method).parameters) - {"self"}
    assert parameters - set(documented(method)) == set()
    # A line for a parameter that has gone would be left in the help of nothing.
    assert set(documented(method)) - set(documented(lambda: None)) <= parameters


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_has_a_sentence_of_help(name):
    assert [o.name for o in COMMANDS[name].options if not o.help.endswith(".")] == []


def test_every_result_type_can_be_imported_from_the_package():
    modules = [f"evidence.records.{each.name}" for each in pkgutil.iter_modules(records.__path__)]
    types = {
        kind
        for module in modules
        for _, kind in inspect.getmembers(import_module(module), inspect.isclass)
        if issubclass(kind, Record) and kind is not Record
    }
    assert evidence.Report in types
    assert [kind for kind in types if getattr(evidence, kind.__name__, None) is not kind] == []


def test_an_option_follows_from_its_keyword_and_its_line():
    meta = options_of(Ledger.meta)
    assert (meta["effect"].positional, meta["effect"].required) == (True, True)
    assert meta["correction"].choices == ["aicc", "aic", "bic"]
    assert meta["correction"].help == "The correction for parameters; aicc unless given."
    assert (meta["raw"].kind, meta["factor"].kind) == (Kind.SWITCH, Kind.SEVERAL)
    assert "progress" not in options_of(Ledger.import_)


def test_texts_become_keywords():
    given = {"raw": ["on"], "factor": ["a", "b"], "lab": ["Oslo"], "from_date": ["2015"]}
    assert keywords(options_of(Ledger.meta).values(), given) == {
        "raw": True,
        "factor": ["a", "b"],
        "where": ["lab=Oslo", "date>=2015"],
    }
    log = options_of(Ledger.log).values()
    assert keywords(log, {"moderator": ["age =a=b"]}) == {"moderators": {"age": "a=b"}}
    with pytest.raises(InputError, match="`n` is given more than once"):
        keywords(log, {"n": ["20", "30"]})


@pytest.mark.parametrize("name", VIEWS)
def test_every_listed_view_exists_and_takes_its_record(name):
    module, function = VIEWS[name].split(".")
    shows = getattr(import_module(f"evidence.report.views.{module}"), function)
    assert getattr(evidence, name) in inspect.get_annotations(shows).values()
