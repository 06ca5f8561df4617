"""Reading a file of results, from its bytes to drafts in the ledger's fields."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike

from evidence.errors import InputError, nearest
from evidence.files import template
from evidence.files.cells import guard
from evidence.files.results import companions, doubts, identity, manuscripts, pairs
from evidence.files.results.dialects import EXPORT
from evidence.files.results.draft import PREFERENCES, Draft, Options, for_sheet
from evidence.files.results.layout import CARRYING, Layout, find_column, lay_out
from evidence.files.results.names import FIELD_NAMES, KNOWN, ROLES, key
from evidence.files.results.values import read_moderators, read_values
from evidence.files.sources import Source, Upload, load
from evidence.files.tables import Table, choose_sheets, from_text, read_tables
from evidence.records import dates
from evidence.records.fields import FIELDS
from evidence.records.values import name_key

_PAIRED_ROLES = [f"{side}_{role}" for side in pairs.ROLES for role in ROLES]


def read_drafts(source: Source, options: Options) -> list[Draft]:
    """One draft for each sheet. What is wrong with a sheet or a row is in its draft, not raised."""
    _check(options)
    if isinstance(source, str | PathLike | Upload):
        source = load(source, options.encoding, options.delimiter)
        if source.kind == "text" and (draft := _from_prose(source, options)):
            return [draft]
    tables = read_tables(source)
    scopes = [name.rpartition(":")[0] for name in (*options.map, *options.set) if ":" in name]
    choose_sheets(tables, scopes)
    tables = choose_sheets(tables, options.sheets)
    if exported := companions.split(tables):
        drafts = [_from_table(table, options, several_sheets=False) for table in exported[0]]
        drafts[0].companions = exported[1]
    elif len(tables) == 1 or options.sheets:
        drafts = [_from_table(table, options, several_sheets=len(tables) > 1) for table in tables]
    else:
        drafts = _from_workbook(tables, options)
    studies = {name for draft in drafts for name in draft.values.get("study", ()) if name}
    for name in options.originals:
        if studies and name_key(name) not in map(name_key, studies):
            raise InputError(
                f'`original` "{name}" is no study in the file.{nearest(name, studies)}'
            )
    if absent := set(options.skip_rows).difference(*(draft.rows for draft in drafts)):
        raise InputError(f"`skip_row` {min(absent)} is not a row of results in the file.")
    # A treatment that settles nothing would leave the user believing in a sign that was not set.
    unused = set(options.treatments) - {draft.treatment for draft in drafts}
    if unused and not any(draft.refusal for draft in drafts):
        raise InputError(f'No header names the condition "{min(unused)}", given as `treatment`.')
    return drafts


def _check(options: Options) -> None:
    for option, known in (("map", ROLES + _PAIRED_ROLES), ("set", FIELD_NAMES)):
        for written in getattr(options, option):
            (name,) = for_sheet({written.rpartition(":")[2]: None}, None)
            if name not in known:
                raise InputError(f'There is no field "{name}" to `{option}`.{nearest(name, known)}')
    choices = {"dates": dates.ORDERS, "samples": identity.SAMPLE_RULES, "prefer": PREFERENCES}
    for option, words in choices.items():
        if getattr(options, option) not in (None, *words):
            raise InputError(f'`{option}` is "{words[0]}" or "{words[1]}".')


def _from_prose(file: Upload, options: Options) -> Draft | None:
    """The tests in a text, unless the text is a table."""
    if options.map or options.treatments or options.sheets or file.suffix == ".json":
        return None
    try:
        top = from_text(file, most=1000)[0]
    except InputError:
        top = Table(file.name, [], [], [])
    named = [name for name in top.header if key(name) in KNOWN]
    if len(named) > 1 or (len(top.header) > 1 and file.suffix in (".csv", ".tsv")):
        return None
    given = for_sheet(options.set, None)
    draft = manuscripts.from_text(file.name, file.text(), given)
    if draft:
        draft.how_read += [file.encoding_name] * (file.encoding_name != "UTF-8")
        _set_values(draft, given)
        _finish(draft, options)
    return draft


def _from_workbook(tables: list[Table], options: Options) -> list[Draft]:
    """Every sheet that holds results; the others are named and passed over."""
    drafts = [_from_table(table, options, several_sheets=True) for table in tables]
    useful = [
        table
        for table, draft in zip(tables, drafts, strict=True)
        if not table.hidden and _holds_results(table, draft)
    ]
    if template.RESULTS in _names(tables):
        useful = [table for table in useful if table.sheet != template.EXAMPLES]
    if not useful:
        return drafts[:1]
    if len(useful) == 1:
        drafts = [_from_table(useful[0], options, several_sheets=False)]
    elif "effect" in options.set:
        raise InputError(
            f'"{tables[0].file}" has {len(useful)} sheets of results, which `effect` would pool as '
            "one. Leave it out to name each effect after its sheet, or choose with `sheet`."
        )
    else:
        drafts = [draft for draft in drafts if draft.sheet in _names(useful)]
    if passed := [f'"{name}"' for name in _names(tables) if name not in _names(useful)]:
        note = f"Not read, being hidden or without results: sheet {', '.join(passed)}."
        drafts[0].notes.append((None, note))
    return drafts


def _holds_results(table: Table, draft: Draft) -> bool:
    if not draft.refusal:
        return True
    has_digits = any(c.isdigit() for column in table.columns for c in str(column[:50]))
    return has_digits and draft.has_results


def _names(tables: list[Table]) -> list[str | None]:
    return [table.sheet for table in tables]


def _from_table(table: Table, options: Options, *, several_sheets: bool) -> Draft:
    wanted, given = for_sheet(options.map, table.sheet), for_sheet(options.set, table.sheet)
    draft = Draft(table.file, table.sheet, list(table.rows), table.header, table.how_read)
    try:
        mapped = {role: find_column(table, name) if name else None for role, name in wanted.items()}
    except InputError as error:
        draft.refusal = str(error)
        return draft
    named = {role: at for role, at in mapped.items() if at is not None}
    if stacked := pairs.stack(table, named, one_effect="effect" in given):
        table, mapped = stacked, {role: None for role, at in mapped.items() if at is None}
        draft.rows = list(table.rows)
        draft.how_read.append("an original and its replication on each row")
    mapped = {role: at for role, at in mapped.items() if role in ROLES}
    layout = lay_out(table, mapped, replace(options, map=wanted, set=given))
    draft.treatment, draft.exact = layout.treatment, layout.dialect is EXPORT
    if draft.exact and not table.delimiter:  # Only a CSV file has its text marked as text.
        guarded = [[guard(c) if isinstance(c, str) else c for c in each] for each in table.columns]
        table = replace(table, columns=guarded)
    notation = read_values(table, layout, options, draft)
    if notation.mark == ",":
        draft.how_read.append("decimal commas")
    draft.broken |= dict.fromkeys(table.overflowing, table.overflow_advice)
    if layout.dialect:
        draft.how_read.append(layout.dialect.title)
        layout.dialect.adjust(draft)
    if not draft.exact:
        identity.skip_summaries(table, draft)
    read_moderators(table, layout, notation, draft)
    _set_values(draft, given)
    identity.name_effects(draft, given, several_sheets=several_sheets)
    if not draft.exact:
        doubts.query(draft)
        identity.name_studies(draft, mapped="study" in mapped)
        if "sample" not in given:
            identity.name_samples(draft, options.samples)
    _refuse_unclear(draft, layout)
    draft.prefer = options.prefer or (layout.dialect.prefer if layout.dialect else None)
    draft.means_reversed = bool(layout.dialect and layout.dialect.means_reversed)
    draft.signed_by_user = layout.signed_by_user
    _finish(draft, options)
    return draft


def _set_values(draft: Draft, given: Mapping[str, object]) -> None:
    """Apply `set` to blank cells. `effect` also renames the file's effect, if it has just one."""
    for name, written in given.items():
        value, old = FIELDS[name].parse(written), draft.column(name)
        if name == "effect":
            effects = {
                name_key(each) for at, each in enumerate(old) if each and at not in draft.skipped
            }
            if len(effects) > 1:
                draft.refusal = (
                    f"The file names {len(effects)} effects, which `effect` would pool as one. "
                    'Leave it out or, to pool them, add `map` "effect=".'
                )
            old = [None] * draft.size
        note = f'The file\'s own {name} stands. To replace it, add `map` "{name}=".'
        draft.notes += [(at, note) for at, each in enumerate(old) if each not in (None, value)]
        draft.values[name] = [value if each is None else each for each in old]
        if name == "design":  # It is meant for the comparisons, in a file that has both.
            for at in _correlations(draft):
                draft.values[name][at] = old[at]


def _correlations(draft: Draft) -> list[int]:
    others = CARRYING - {"r"}
    alone = [at for at in draft.filled("r") if not any(draft.has(at, role) for role in others)]
    return alone + [at for at in draft.filled("stat") if str(draft.get("stat", at))[0] == "r"]


def _refuse_unclear(draft: Draft, layout: Layout) -> None:
    if layout.question:
        draft.refusal, draft.suggestion = layout.question, layout.suggestion
    elif not CARRYING & layout.columns.keys():
        draft.has_results = False
        draft.refusal = (
            "No columns with the numbers of a result were recognised among "
            f"{', '.join(draft.header[:30])}. Name them with `map`, as in "
            '"mean1=COLUMN", "stat=COLUMN" or "estimate=COLUMN".'
        )


def _finish(draft: Draft, options: Options) -> None:
    identity.mark_originals(draft, options)
    if options.skip_rows:
        unwanted = set(options.skip_rows)
        draft.skipped |= {at: "as asked" for at, row in enumerate(draft.rows) if row in unwanted}
    missing = [
        advice
        for name, advice in (
            ("effect", "Nothing names the effect: give `effect`."),
            ("study", 'Nothing names the studies: use `map` "study=COLUMN" or `set` "study=NAME".'),
        )
        if name not in draft.values
    ]
    if missing and draft.has_results:
        draft.refusal = " ".join(filter(None, [draft.refusal, *missing]))
    elif not draft.refusal and not draft.rows:
        draft.refusal = "There are no rows under the header."
