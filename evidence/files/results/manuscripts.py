"""Results from text: a list with one test a line, or a results section."""

import re
from bisect import bisect_right
from pathlib import Path

from evidence.files.reported_tests import Mention, find_statistics
from evidence.files.results.draft import Draft
from evidence.files.results.recipe import Recipe
from evidence.files.sources import check_size

_COMMENT = re.compile(r"^[ \t]*+#.*+", re.MULTILINE)
_LABEL = re.compile(r"(?:(?:[-*•]|\d+[.)])\s++)?(?:([^\n]{1,200}?)\s*+[:\t]\s*+)?")
_LONGEST_TAIL = 80  # room for a p value and an effect size, but not for a sentence


def from_text(name: str, text: str, recipe: Recipe) -> Draft | None:
    """A draft with a row for each test in a text, or None if it has none."""
    text = _COMMENT.sub("", re.sub(r"\r\n?", "\n", text))
    mentions = find_statistics(text)
    if not mentions:
        return None
    check_size(name, rows=len(mentions))
    lines = text.split("\n")
    starts = [0, *(each.end() for each in re.finditer("\n", text))]
    numbers = [bisect_right(starts, mention.start) for mention in mentions]
    labels = [
        _LABEL.fullmatch(text, starts[number - 1] + _indent(lines[number - 1]), mention.start)
        if len(lines[number - 1]) < 500
        else None
        for number, mention in zip(numbers, mentions, strict=True)
    ]
    ends = (starts[number - 1] + len(lines[number - 1]) for number in numbers)
    is_list = (
        all(labels)
        and all(end - each.start < _LONGEST_TAIL for end, each in zip(ends, mentions, strict=True))
        and len(set(numbers)) == len(numbers) > sum(bool(line.strip()) for line in lines) / 2
    )
    draft = Draft(name, None, numbers if is_list else list(range(1, len(mentions) + 1)), recipe)
    _add_tests(draft, mentions)
    if is_list:
        draft.how_read.append("a list of tests, numbered by line")
        one_study = "study" in recipe.values_for(None)
        _name_lines(draft, [label and label[1] for label in labels], one_study=one_study)
        tested = set(numbers)
        if others := [
            str(n) for n, line in enumerate(lines, 1) if line.strip() and n not in tested
        ]:
            draft.notes.append((None, f"No test was found on line {', '.join(others[:50])}."))
    else:
        draft.how_read.append("running text, with its tests numbered in order")
        draft.values["outcome"] = [f"test {number}" for number in draft.rows]
        _confirm(draft, "These tests were picked out of running text.", "All are about the effect")
    return draft


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _add_tests(draft: Draft, mentions: list[Mention]) -> None:
    draft.values["stat"] = [each.statistic and str(each.statistic) for each in mentions]
    for at, mention in enumerate(mentions):
        if mention.statistic is None:
            draft.broken[at] = f'Cannot read "{mention.text}": {mention.problem}.'
        else:
            draft.tests[at] = mention.statistic


def _name_lines(draft: Draft, labels: list[str | None], *, one_study: bool) -> None:
    stem = "" if one_study else f"{Path(draft.file).stem} "
    names = [label or f"{stem}line {row}" for label, row in zip(labels, draft.rows, strict=True)]
    draft.values["outcome" if one_study else "study"] = names
    if not one_study and not all(labels) and draft.size > 1:
        text = (
            'Some lines name no study. Start them with it ("Exp 1: t(38) = 1.04"), or `set` '
            '"study=NAME" for them all.'
        )
        _confirm(draft, text, "Each line is a study with participants of its own")


def _confirm(draft: Draft, text: str, meaning: str) -> None:
    if not draft.recipe.confirm:
        draft.ask("confirm", text, {"yes": meaning}, "yes")
