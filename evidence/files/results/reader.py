"""Reading a file of results, from its bytes to drafts in the ledger's fields."""

from dataclasses import replace

from evidence.errors import InputError, nearest
from evidence.files import template
from evidence.files.cells import guard, is_number
from evidence.files.results import companions, doubts, identity, manuscripts, pairs
from evidence.files.results.dialects import EXPORT
from evidence.files.results.draft import Draft
from evidence.files.results.layout import find_column, lay_out
from evidence.files.results.names import CARRYING, ESTIMATES, FIELD_NAMES, KNOWN, NAMES, ROLES, key
from evidence.files.results.recipe import Recipe, for_sheet
from evidence.files.results.values import read_moderators, read_values
from evidence.files.sources import Source, Upload, load
from evidence.files.tables import Table, choose_sheets, from_text, read_tables
from evidence.records.fields import FIELDS
from evidence.records.values import name_key

_PAIRED_ROLES = [f"{side}_{role}" for side in pairs.ROLES for role in ROLES]


def read_drafts(source: Source, recipe: Recipe) -> list[Draft]:
    """One draft for each sheet. What is wrong with a sheet or a row is in its draft, not raised."""
    for option, known in (("map", ROLES + _PAIRED_ROLES), ("set", FIELD_NAMES)):
        for written in getattr(recipe, option):
            (name,) = for_sheet({written.rpartition(":")[2]: None}, None)
            if name not in known:
                raise InputError(f'There is no field "{name}" to `{option}`.{nearest(name, known)}')
    if isinstance(source, Upload):
        source = load(source, recipe.encoding, recipe.delimiter)
        if source.kind == "text" and (draft := _from_prose(source, recipe)):
            return [draft]
    every = read_tables(source, header_row=recipe.header_row)
    choose_sheets(every, [n.rpartition(":")[0] for n in (*recipe.map, *recipe.set) if ":" in n])
    tables = choose_sheets(every, recipe.sheet)
    if exported := companions.split(tables):
        drafts = [_from_table(table, recipe, several=False) for table in exported[0]]
        drafts[0].companions = exported[1]
    elif len(tables) == 1 or recipe.sheet:
        drafts = [_from_table(table, recipe, several=len(tables) > 1) for table in tables]
    else:
        drafts = _from_workbook(tables, recipe)
    drafts[0].visible_sheets = [table.sheet for table in every if table.sheet and not table.hidden]
    studies = {name for draft in drafts for name in draft.values.get("study", ()) if name}
    for name in recipe.original:
        if studies and name_key(name) not in map(name_key, studies):
            raise InputError(
                f'`original` "{name}" is no study in the file.{nearest(name, studies)}'
            )
    if absent := set(recipe.skip_row).difference(*(draft.rows for draft in drafts)):
        raise InputError(f"`skip_row` {min(absent)} is not a row of results in the file.")
    # A treatment that settles nothing would leave the user believing in a sign that was not set.
    unused = set(recipe.treatment) - {draft.treatment for draft in drafts}
    if unused and not any(draft.refusal for draft in drafts):
        raise InputError(f'No header names the condition "{min(unused)}", given as `treatment`.')
    return drafts


def _from_prose(file: Upload, recipe: Recipe) -> Draft | None:
    """The tests in a text, unless the text is a table."""
    if recipe.map or recipe.treatment or recipe.sheet or recipe.header_row:
        return None
    try:
        top = from_text(file, most=1000)[0]
    except InputError:
        if file.suffix in (".json", ".rm5"):
            raise
        top = Table(file.name, [], [], [])
    named = [name for name in top.header if key(name) in KNOWN]
    if len(named) > 1 or (len(top.header) > 1 and file.suffix in (".csv", ".tsv", ".json")):
        return None
    draft = manuscripts.from_text(file.name, file.text(), recipe)
    if draft:
        draft.how_read += [file.encoding_name] * (file.encoding_name != "UTF-8")
        _skip_and_set(draft)
        identity.name_effects(draft)
        identity.mark_originals(draft)
        if "study" not in draft.values:
            draft.refusal = 'Nothing names the study: `set` "study=NAME".'
    return draft


def _from_workbook(tables: list[Table], recipe: Recipe) -> list[Draft]:
    """Every visible sheet that holds results; the others are named and passed over."""
    names = [table.sheet for table in tables]
    shown = [
        table
        for table in tables
        if not table.hidden and not (table.sheet == template.EXAMPLES and template.RESULTS in names)
    ]
    drafts = {table.sheet: _from_table(table, recipe, several=True) for table in shown}
    numeric = [t for t in shown if any(any(map(is_number, each[:50])) for each in t.columns)]
    useful = [
        table
        for table in shown
        if drafts[table.sheet].has_results and (table in numeric or not drafts[table.sheet].refusal)
    ]
    if len(useful) > 1 and recipe.effect:
        raise InputError(
            f'"{tables[0].file}" has {len(useful)} sheets of results, which `effect` would pool as '
            "one. Leave it out to name each effect after its sheet, or choose with `sheet`."
        )
    read = useful or numeric or (shown or tables)[:1]
    found = [drafts[table.sheet] for table in read if len(read) > 1]
    found = found or [_from_table(read[0], recipe, several=False)]
    for table in (table for table in tables if table not in read):
        why = "is hidden" if table.hidden else "has no columns of results that are recognised"
        if table in shown or table.hidden:
            found[0].notes.append((None, f'Sheet "{table.sheet}" {why}, and is not read.'))
    return found


def _from_table(table: Table, recipe: Recipe, *, several: bool) -> Draft:
    wanted, given = for_sheet(recipe.map, table.sheet), recipe.values_for(table.sheet)
    draft = Draft(table.file, table.sheet, table.rows, recipe, several, table.header)
    draft.how_read = table.how_read
    try:
        mapped = {role: find_column(table, name) if name else None for role, name in wanted.items()}
    except InputError as error:
        draft.refusal, draft.has_results = str(error), len(table.header) > 1
        return draft
    named = {role: at for role, at in mapped.items() if at is not None}
    if stacked := pairs.stack(table, named, draft):
        table, mapped = stacked, {role: None for role, at in mapped.items() if at is None}
    layout = lay_out(table, {role: at for role, at in mapped.items() if role in ROLES}, draft)
    dialect, draft.exact = layout.dialect, layout.dialect is EXPORT
    if not (CARRYING & layout.columns.keys()):
        draft.has_results = False
        draft.refusal = (
            "No columns with the numbers of a result were recognised among "
            f"{', '.join(draft.header[:30])}. Name them with `map`, as in "
            '"mean1=COLUMN", "stat=COLUMN" or "estimate=COLUMN", or give the `header_row`.'
        )
    elif not draft.rows:
        draft.refusal = "There are no rows under the header."
    if not draft.rows:
        return draft
    if "study" not in layout.columns and "study" not in given:
        identity.find_studies(table, layout, draft)
    if not (dialect or stacked):
        table = identity.fill_down(table, layout, draft)
    elif draft.exact and not table.delimiter:  # Only a CSV file has its text marked as text.
        guarded = [[guard(c) if isinstance(c, str) else c for c in each] for each in table.columns]
        table = replace(table, columns=guarded)
    notation = read_values(table, layout, draft)
    draft.how_read += ["decimal commas"] * (notation.mark == ",")
    draft.broken |= dict.fromkeys(table.overflowing, table.overflow_advice)
    if dialect:
        draft.how_read.append(dialect.title)
        dialect.adjust(draft)
    draft.prefer = recipe.prefer or (dialect.prefer if dialect else None)
    if not draft.exact:
        identity.skip_summaries(table, draft)
    read_moderators(table, layout, notation, draft)
    if not dialect:
        identity.skip_unreported(table, layout, draft)
    if "estimate" in named and "metric" not in {*given, *draft.values}:  # as in `map` estimate=HR
        spelt = key(draft.sources.get("estimate", ""))
        for metric in (metric for role, metric in ESTIMATES.items() if spelt in NAMES[role]):
            draft.values["metric"] = [metric] * draft.size
    _skip_and_set(draft)
    identity.name_effects(draft)
    if not draft.exact:
        doubts.query(table, draft)
        identity.name_studies(draft, mapped="study" in mapped)
        if "sample" not in given:
            identity.name_samples(draft)
        if not (dialect and dialect.prefer):  # A curated database knows its own samples.
            identity.check_merging(draft)
    identity.mark_originals(draft)
    return draft


def _skip_and_set(draft: Draft) -> None:
    """Apply `skip_row`, and `set` to blank cells. `effect` renames a file's one effect."""
    if unwanted := set(draft.recipe.skip_row):
        draft.skipped |= {at: "as asked" for at, row in enumerate(draft.rows) if row in unwanted}
    for name, written in draft.recipe.values_for(draft.sheet).items():
        value, old = FIELDS[name].parse(written), draft.column(name)
        if name == "effect":
            effects = {name_key(old[at]) for at in draft.counting(draft.filled(name)) if old[at]}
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
    others = (CARRYING & draft.values.keys()) - {"r"}
    alone = [at for at in draft.filled("r") if not any(draft.has(at, role) for role in others)]
    return alone + [at for at in draft.filled("stat") if str(draft.get("stat", at))[0] == "r"]
