"""`Ledger`: the Python API, and the only door to the data.

The signatures and docstrings also declare the commands' options: see `evidence.options`.
Each method imports its own module, so that `--help` and each command load only what they use.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from datetime import date
from typing import TYPE_CHECKING, Any, overload

from evidence.records.fields import DEFAULT_CORRECTION

if TYPE_CHECKING:
    from evidence.files.sources import Source
    from evidence.records.anova import Anova
    from evidence.records.contents import (
        Created,
        Drawer,
        Effect,
        Listing,
        Logged,
        Registered,
        Study,
    )
    from evidence.records.filters import AsOf, Scope, Where
    from evidence.records.history import Entry, History, Revised
    from evidence.records.meta import Meta
    from evidence.records.plan import Plan
    from evidence.records.protocol import Protocol
    from evidence.records.replication import Curves, Replication, Scoreboard
    from evidence.records.report import Combined, Demo, LabReport, Provenance, Report
    from evidence.records.results import Calculation, Result
    from evidence.records.since import Changes
    from evidence.records.sites import Sites
    from evidence.records.transfers import Export, Import
    from evidence.records.upkeep import Checked, Copied, Merged
    from evidence.store.database import Location

    SeveralTables = Mapping[str, Any] | list[Any] | tuple[Any, ...]

Number = float | str | None
Flag = bool | str | None


class Ledger:
    """A lab's ledger. It has a method for each command, and returns frozen records.

    >>> ledger = Ledger("lab.db")
    >>> ledger.log("typeface", study="Exp 1", stat="t(38) = 1.04", design="between")
    >>> ledger.report("typeface").sentence

    These parameters mean the same in every method that has them:

    effect (EFFECT): The effect's name.
    study (NAME): The study's name.
    what (RESULT|STUDY): A result's number, a study's name or, with `study`, an effect.
    correction (aicc|aic|bic): The correction for parameters.
    where: Conditions on any column or moderator, such as "lab=Leiden" or "date>=2015".
    as_of (ENTRY|DATE): Read the ledger as it stood at this entry or date.
    since (DATE|ENTRY): Only what was entered from this day on, or after this entry or moment.
    prior (SIZE): The prior size in raw units.
    prior_d (D): The prior size as a d.
    against (STUDY): The study that gives the prior size.
    by (COLUMN): The column of the data that names each row's site.
    site (NAME): The site that one file of data is from.
    skip_site (NAME): A site to leave out.
    reason (TEXT): Why, for the history.
    distinct: Numbers that the ledger has under another name are from other participants.
    dry_run: Show what would happen, and change nothing.
    output (FILE): The file to write.
    overwrite: Replace the file if it exists.
    """

    def __init__(
        self, db: Location | None = None, *, author: str | None = None, read_only: bool = False
    ) -> None:
        """Name a ledger; nothing is opened or created until a method needs it.

        db: A file, a PostgreSQL URL or ":memory:"; else EVIDENCE_DB, else evidence.db.
        author: Who makes new entries; else EVIDENCE_USER, else the login name.
        read_only: Refuse every change.
        """
        from evidence.changes.upgrade import correct
        from evidence.store.access import Store

        self._store = Store(db, author, read_only)
        self._store.on_upgrade(correct)

    def having_seen(self, entry: int | str, *, key: str | None = None) -> Ledger:
        """This ledger, for a change that was prepared from what it held at an earlier entry.

        entry: The entry that was read, as `provenance` gives it.
        key: A random text that stands for this one change, so that it cannot be made twice.

        Names mean what they meant then. A change that would replace a value that has been set
        since, or whose subject has been retracted or moved, raises `StaleError`.
        """
        ledger = copy(self)
        ledger._store = self._store.having_seen(entry, key)
        return ledger

    @property
    def location(self) -> str:
        return self._store.location

    def __repr__(self) -> str:
        return f"Ledger({self.location!r})"

    @staticmethod
    def demo(db: Location | None = None) -> Demo:
        """Build a sample ledger of published studies, and report on it.

        Your own ledger is never touched.

        db (PATH): Where to build it; evidence-demo.db unless given.
        """
        from evidence.changes.demo import demo

        return demo(db)

    def init(self) -> Created:
        """Create an empty ledger, or upgrade one of an older format."""
        from evidence.changes.log import init

        return init(self._store)

    @overload
    def log(self, effect: str, study: str | None = ..., *, by: str, **fields: Any) -> Sites: ...
    @overload
    def log(self, effect: str, study: str | None = ..., *, site: str, **fields: Any) -> Sites: ...
    @overload
    def log(
        self, effect: str, study: str | None = ..., *, data: SeveralTables, **fields: Any
    ) -> Sites: ...
    @overload
    def log(self, effect: str, study: str | None = ..., **fields: Any) -> Logged: ...
    def log(
        self,
        effect: str,
        study: str | None = None,
        *,
        moderators: Mapping[str, object] | None = None,
        by: str | None = None,
        site: str | None = None,
        skip_site: str | Sequence[str] = (),
        reason: str | None = None,
        join: bool = False,
        distinct: bool = False,
        **fields: object,
    ) -> Logged | Sites:
        """Record a result, and see how it moves the effect's evidence.

        Give `study`, and the numbers in any one form. Logging it again adds nothing.

        With `by`, or a file of `data` for each site, every site is a study, named "STUDY: SITE".
        A site's corrected data, with a `reason`, amends that site alone.

        A study that was registered with its analysis needs only `data`. Any other analysis of it
        needs a `reason`, and is reported as a deviation.

        moderators (NAME=VALUE): Any other fact about it.
        join: It is from the study of this name that someone else entered.
        fields: What `calc` takes, and what describes the study or result, such as `date`.
        """
        from evidence.changes.log import log
        from evidence.forms.sites import Split

        split = Split(by, site, skip_site)
        return log(self._store, effect, study, moderators, fields, join, distinct, reason, split)

    @overload
    @staticmethod
    def calc(*, by: str, **fields: Any) -> Sites: ...
    @overload
    @staticmethod
    def calc(*, site: str, **fields: Any) -> Sites: ...
    @overload
    @staticmethod
    def calc(*, data: SeveralTables, **fields: Any) -> Sites: ...
    @overload
    @staticmethod
    def calc(**fields: Any) -> Calculation: ...
    @staticmethod
    def calc(
        *,
        by: str | None = None,
        site: str | None = None,
        skip_site: str | Sequence[str] = (),
        **fields: object,
    ) -> Calculation | Sites:
        """Work out one result's ratios and effect size, with no ledger.

        fields: The numbers of one form (see docs/designs.md), and any of `scale`,
            `prior_probability`, `prior_odds`, `curve` and `explain`.
        """
        from evidence.forms.sites import Split, calc_whole_or_sites

        return calc_whole_or_sites(fields, Split(by, site, skip_site))

    @staticmethod
    def anova(
        *,
        anova: object = None,
        data: object = None,
        model: str | None = None,
        subject: str | None = None,
        within: str | None = None,
        where: str | None = None,
        missing: object = None,
        same: object = None,
        as_is: object = None,
        design: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        correction: str = DEFAULT_CORRECTION,
    ) -> Anova:
        """Give a ratio for every term of a design, with no ledger.

        Each term is tested in its own error stratum: the model with every term against the model
        without that one.

        model (FORMULA): The terms, with `data`.
        where (TEXT): The rows of the data to use: "task = recall; rt < 2000".
        design (between|within): How the conditions were compared; paired means within.

        The other parameters are fields, as in `calc`.
        """
        from evidence.forms.anova import anova as every_term

        file = {"sheet": sheet, "encoding": encoding, "delimiter": delimiter, "decimal": decimal}
        layout = {"subject": subject, "within": within, "where": where, "design": design}
        answers = {"missing": missing, "same": same, "as_is": as_is}
        return every_term(
            {"anova": anova, "data": data, "model": model} | file | layout | answers, correction
        )

    def import_(
        self,
        source: Source,
        *,
        effect: str | None = None,
        recipe: Location | None = None,
        answer: Mapping[str, str] | None = None,
        map: Mapping[str, str] | None = None,
        set: Mapping[str, object] | None = None,
        sheet: str | Sequence[str] = (),
        treatment: str | Sequence[str] = (),
        original: str | Sequence[str] = (),
        skip_row: Sequence[int | str] = (),
        header_row: int | str | None = None,
        fill_down: str | Sequence[str] = (),
        encoding: str | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        samples: str | None = None,
        prefer: str | None = None,
        confirm: bool = False,
        distinct: bool = False,
        skip_invalid: bool = False,
        update: bool = False,
        dry_run: bool = False,
        reason: str | None = None,
        progress: Callable[[str], None] = lambda stage: None,
    ) -> Import:
        """Record the results in a file, all or nothing.

        Reads CSV, TSV, Excel, ODS, JSON, SPSS and Stata tables of up to 2,000,000 rows, and tests
        reported in text. Columns may have the fields' own names (see evidence log --help) or those
        of metafor, R meta, RevMan, MetaLab or Metapsy. Importing a file again adds nothing.

        source (FILE): A table or text; - reads standard input.
        effect (NAME): The effect of every row, if the file has no column for it.
        recipe (FILE): The options and answers, as TOML. If there is no such file, it is written.
        answer (QUESTION=CHOICE): The answer to one of the import's questions.
        map (FIELD=COLUMN): A field's column, by header or as #3.
        set (FIELD=VALUE): A value for rows that lack one.
        sheet (NAME): Read only this sheet.
        treatment (NAME): The condition in the headers that is group 1.
        original (STUDY): An original study; the others are replications.
        skip_row (N): The number of a row to leave out.
        header_row (N): The number of the row that names the columns.
        fill_down (COLUMN): A column whose blank cells mean "as above".
        encoding (NAME): The text's encoding, if it is misread: mac-roman, cp1250, ...
        delimiter (MARK): What parts the columns, if it is misread: comma, semicolon, tab, ...
        decimal (point|comma): The decimal mark, where it is unclear.
        dates (day-first|month-first): How to read 01/02/2013.
        samples (per-study|shared): Whether sample names span studies.
        prefer (numbers|estimate): Which to use where a row's numbers and estimate clash.
        confirm: Accept the tests that were found in a text.
        skip_invalid: Import the rows that are sound.
        update: Where the ledger holds other values, record the file's.
        progress: Is called with the name of each stage.

        `source` may also be an `Upload` or a data frame. A refusal raises `ImportRefusedError`.
        """
        options = dict(locals())
        from evidence.changes.import_ import import_

        for name in ("self", "source", "recipe", "dry_run", "reason", "progress"):
            del options[name]
        return import_(self._store, source, options, recipe, dry_run, reason, progress)

    @staticmethod
    def template(output: Location | None = None, *, overwrite: bool = False) -> Export:
        """Write an empty workbook to fill in and import."""
        from evidence.analysis.export import blank_workbook

        return blank_workbook(output, overwrite)

    @overload
    def report(
        self,
        effect: str,
        *,
        steps: bool = ...,
        raw: bool = ...,
        correction: str = ...,
        where: Where = ...,
        as_of: AsOf = ...,
    ) -> Report: ...
    @overload
    def report(
        self,
        effect: None = ...,
        *,
        steps: bool = ...,
        raw: bool = ...,
        correction: str = ...,
        where: Where = ...,
        as_of: AsOf = ...,
    ) -> LabReport: ...
    def report(
        self,
        effect: str | None = None,
        *,
        steps: bool = False,
        raw: bool = False,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Report | LabReport:
        """The cumulative evidence for one effect, or a line for each.

        steps: With no effect named, add every effect's steps.
        raw: Also give one effect's differences in their own units, and draw its forest in them.
        """
        from evidence.analysis.report import report

        return report(self._store, effect, steps, _scope(correction, where, as_of), raw)

    def since(
        self,
        since: int | str | date,
        effect: str | None = None,
        *,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Changes:
        """Which results were entered lately, and which readings changed."""
        from evidence.analysis.since import since as changes

        return changes(self._store, since, effect, _scope(correction, where, as_of))

    def combine(
        self,
        effect: str | None = None,
        *,
        lr: float | str | Iterable[float | str] = (),
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Combined:
        """Multiply independent likelihood ratios.

        lr (RATIO): A corrected ratio, in place of an effect.
        """
        from evidence.analysis.combine import combine

        return combine(self._store, effect, lr, _scope(correction, where, as_of))

    @overload
    def replicate(
        self,
        effect: str,
        *,
        prior: Number = ...,
        prior_d: Number = ...,
        against: str | None = ...,
        correction: str = ...,
        where: Where = ...,
        as_of: AsOf = ...,
    ) -> Replication: ...
    @overload
    def replicate(
        self,
        effect: None = ...,
        *,
        prior: Number = ...,
        prior_d: Number = ...,
        against: str | None = ...,
        correction: str = ...,
        where: Where = ...,
        as_of: AsOf = ...,
    ) -> Scoreboard: ...
    def replicate(
        self,
        effect: str | None = None,
        *,
        prior: Number = None,
        prior_d: Number = None,
        against: str | None = None,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Replication | Scoreboard:
        """Test whether a prior effect size was replicated.

        By default the prior is the pooled estimate of the effect's original studies. With no
        effect, it gives a scoreboard of all that have an original and a replication. Filters
        choose the replications, never the prior.
        """
        from evidence.analysis.replication.replicate import replicate

        scope = _scope(correction, where, as_of)
        return replicate(self._store, effect, prior, prior_d, against, scope)

    def curves(
        self,
        effect: str,
        *,
        prior: Number = None,
        prior_d: Number = None,
        against: str | None = None,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Curves:
        """The likelihood curves of an effect's size.

        The prior size is as in `replicate`; failing that, the smallest size of interest.
        """
        from evidence.analysis.replication.curves import curves

        scope = _scope(correction, where, as_of)
        return curves(self._store, effect, prior, prior_d, against, scope)

    def meta(
        self,
        effect: str,
        *,
        method: str = "reml",
        knapp_hartung: bool = False,
        robust: bool = False,
        cluster: str | None = None,
        rho: Number = None,
        raw: bool = False,
        moderator: str | Sequence[str] = (),
        factor: str | Sequence[str] = (),
        together: bool = False,
        prior_scale: float | str | Sequence[float | str] = (),
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Meta:
        """A full meta-analysis: heterogeneity, moderators and bias.

        method (reml|ml|dl|pm|common): How to estimate τ².
        knapp_hartung: Knapp-Hartung intervals and tests, in place of Wald.
        robust: Use every result, with a variance at each level and cluster-robust errors.
        cluster (COLUMN): Papers, labs or the like, as a random effect above the samples.
        rho (R): With `robust`, how a sample's sampling errors correlate; 0.6 unless given.
        raw: Pool differences in their own units.
        moderator (NAME): A column to test as a moderator, or an interaction as "a*b".
        factor (NAME): A moderator whose numbers are labels.
        together: Fit the moderators in one model, not one each.
        prior_scale (D): A further Cauchy scale for the Bayes factors.
        """
        from evidence.analysis.meta.meta import meta
        from evidence.analysis.meta.options import Options

        options = Options.parse(
            method,
            knapp_hartung,
            robust,
            cluster,
            rho,
            raw,
            moderator,
            factor,
            together,
            prior_scale,
        )
        return meta(self._store, effect, options, _scope(correction, where, as_of))

    def plan(
        self,
        effect: str | None = None,
        *,
        d: Number = None,
        dz: Number = None,
        r: Number = None,
        design: str | None = None,
        ratio: float | str = 10,
        probability: float | str = 0.8,
        n: int | str | None = None,
        allocation: Number = None,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Plan:
        """Say whether to stop or go on, and find the n for the next study.

        For an effect in the ledger it gives the reading now, whether a registered stopping rule is
        met, and the study that would settle the reading. The size to plan for is its smallest size
        of interest, or else its pooled estimate.

        d (SIZE): The size to plan for, as a d.
        dz (SIZE): The same for pairs or one sample.
        r (R): The same as a correlation; if within, that of the pairs.
        design (between|within|one-sample|correlation): The study's design.
        ratio (RATIO): The likelihood ratio to reach.
        probability (P): The probability of reaching it.
        n (N): A study to assess: people, in each group if between, or in the smaller.
        allocation (RATIO): The sizes of unequal groups, such as 2:1.
        """
        from evidence.analysis.plan.plan import Goal, plan
        from evidence.analysis.plan.target import Stated

        scope = _scope(correction, where, as_of)
        goal = Goal.of(ratio, probability, n, scope.correction, allocation)
        return plan(self._store, effect, goal, Stated.of(d, dz, r, design), scope)

    def list(
        self,
        effect: str | None = None,
        *,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Listing:
        """List the results of one effect, or of all.

        Retracted results are listed too. The order is that of the report's steps.
        """
        from evidence.analysis.contents import listing

        return listing(self._store, effect, _scope(correction, where, as_of))

    def show(self, what: int | str, *, as_of: AsOf = None, **asked: object) -> Result | Study:
        """Show a result or a study: the input, the working and the assumptions.

        Write #3 for result 3 if a study is named 3.

        what (RESULT|STUDY): A result's number, or a study's name.
        asked: `scale`, `prior_probability`, `prior_odds` and `curve`, as in `calc`.
        """
        from evidence.analysis.contents import show

        return show(self._store, what, as_of, asked)

    def effect(
        self,
        effect: str,
        *,
        description: str | None = None,
        positive: str | None = None,
        smallest: Number = None,
        smallest_d: Number = None,
        unit: Number = None,
        unselected: Flag = None,
        counts_as: str | None = None,
        rename: str | None = None,
        new: bool = False,
        reason: str | None = None,
        as_of: AsOf = None,
    ) -> Effect:
        """Show, describe or rename an effect.

        An empty value clears what was set.

        description (TEXT): What is claimed.
        positive (TEXT): What a positive difference means.
        smallest (SIZE): The smallest size of interest, in raw units.
        smallest_d (D): The same as a d.
        unit (SIZE): The size of one d in raw units, which raw estimates need for a Bayes factor.
        unselected (yes|no): Whether every study of it but the originals is logged, whatever it
            shows, as a lab's own are. A study's own `unselected` overrides this.
        counts_as (odds-ratio|risk-ratio|risk-difference): What its counts are pooled as; odds
            ratios unless set.
        rename (NAME): A new name.
        new: Add an effect that has no results yet.
        """
        from evidence.changes.effect import effect as describe

        facts = {"description": description, "positive": positive, "unselected": unselected}
        sizes = {"smallest": smallest, "smallest_d": smallest_d, "unit": unit}
        details = facts | sizes | {"counts_as": counts_as}
        return describe(self._store, effect, details, rename, new, reason, as_of)

    def amend(
        self,
        what: int | str | None = None,
        *,
        reason: str,
        moderators: Mapping[str, object] | None = None,
        rename: str | None = None,
        recompute: bool = False,
        join: bool = False,
        **fields: object,
    ) -> Revised:
        """Correct a result or a study; the old values stay on record.

        Give only what changes. An empty value clears a field, and a whole new form replaces the
        numbers. After a result's number, `study` and `effect` move it; an effect with `study`
        names a result as log does. Write '#3' for result 3 if a study is named 3.

        moderators (NAME=VALUE): Set a moderator.
        rename (NAME): A new name for a study.
        recompute: Work the stored numbers out again from the input.
        join: It is from the study of this name that someone else entered.
        fields: Those of `log`.
        effect (NAME): Move a result to this effect.
        """
        from evidence.changes.amend import amend

        return amend(self._store, what, reason, moderators, rename, recompute, fields, join)

    def retract(
        self,
        what: int | str | None = None,
        *,
        study: str | None = None,
        reason: str,
        confirm: bool = False,
    ) -> Revised:
        """Stop a result or a study from counting; it stays on record.

        study (NAME): This study or, after an effect, its result for that.
        confirm: Retract a study even though it has results for several effects.
        """
        from evidence.changes.retract import retract

        return retract(self._store, what, study, reason, confirm)

    def restore(
        self, what: int | str | None = None, *, study: str | None = None, reason: str
    ) -> Revised:
        """Let a retracted result or study count again.

        study (NAME): This study or, after an effect, its result for that.
        """
        from evidence.changes.retract import restore

        return restore(self._store, what, study, reason)

    def undo(self, entry: int | str, *, reason: str, changed: str | None = None) -> Revised:
        """Undo an import as a whole.

        What it added goes, and what it updated goes back. Results that were imported or
        logged again are kept, and so are effects and studies on which later work rests.

        entry (ENTRY): The import's entry, as the history lists it.
        changed (keep|undo): What to do with its results, if some were changed since.
        """
        from evidence.changes.undo import undo

        return undo(self._store, entry, reason, changed)

    def history(
        self,
        effect: str | None = None,
        *,
        study: str | None = None,
        result: int | str | None = None,
        entry: int | str | None = None,
        limit: int | str | None = None,
        as_of: AsOf = None,
    ) -> History:
        """Show what changed, from what to what, by whom, when and why.

        effect (EFFECT): Only this effect or, if no effect has the name, this study.
        study (NAME): Only this study.
        result (NUMBER): Only this result.
        entry (NUMBER): This entry, in full.
        limit (N): Only the latest N entries.
        """
        from evidence.analysis.history import history

        return history(self._store, effect, study, result, entry, limit, as_of)

    def register(
        self,
        effect: str | None = None,
        *,
        study: str | None = None,
        plan: Location | None = None,
        planned_n: int | str | None = None,
        sites: int | str | Collection[str] | None = None,
        by: str | None = None,
        smallest: Number = None,
        smallest_d: Number = None,
        due: str | date | None = None,
        stop_for: Number = None,
        stop_against: Number = None,
        max_n: int | str | None = None,
        pilot: object = None,
        notes: str | None = None,
        join: bool = False,
        reason: str | None = None,
        **facts: object,
    ) -> Registered:
        """Announce a study, and freeze its analysis before the data.

        With `model2`, log then needs only the study and its data, and reports any other analysis
        as a deviation. Registering it again changes the plan, or reopens it; once results have
        come, that needs a `reason` and is a deviation. An empty value clears a setting.

        plan (FILE): A TOML file with any of these options, as in planned_n = 120.
        planned_n (N): The planned participants, in all and after exclusions.
        sites (N|NAMES): How many sites there will be, or their names with commas.
        by (COLUMN): The column that names the site.
        smallest (SIZE): The smallest size of interest, in raw units.
        smallest_d (D): The same as a d.
        due (DATE): When the results are expected.
        stop_for (RATIO): Stop when the smallest size is favoured this much over no effect.
        stop_against (RATIO): Stop when no effect is favoured this much over the smallest size.
        max_n (N): Stop at this many participants.
        pilot (FILE): Pilot or made-up data to try the analysis on; none of it is saved.
        notes (TEXT): Anything else about the plan, or a link to it.
        join: It is the study of this name that someone else entered.
        facts: The analysis, `role`, and what describes a study, all as in `log`.
        """
        from evidence.changes.register import register

        names = {"effect": effect, "study": study, "notes": notes, "due": due}
        sizes = {"planned_n": planned_n, "smallest": smallest, "smallest_d": smallest_d}
        rule = {"stop_for": stop_for, "stop_against": stop_against, "max_n": max_n}
        options = {**names, **sizes, **rule, "sites": sites, "by": by, **facts}
        return register(self._store, options, plan, pilot, reason, join)

    def registration(
        self, effect: str, *, study: str | None = None, as_of: AsOf = None
    ) -> Protocol:
        """Show a registered plan as a document to post in a registry.

        study (NAME): The study or project, if the effect has several.
        """
        from evidence.analysis.registration import registration

        return registration(self._store, effect, study, as_of)

    def abandon(self, effect: str, *, study: str, reason: str) -> Revised:
        """Record that a planned study will give no result."""
        from evidence.changes.register import abandon

        return abandon(self._store, effect, study, reason)

    def drawer(self, effect: str | None = None, *, as_of: AsOf = None) -> Drawer:
        """List the registered studies, and what became of each."""
        from evidence.analysis.drawer import drawer

        return drawer(self._store, effect, as_of)

    def export(
        self,
        effect: str | None = None,
        *,
        output: Location | None = None,
        table: str = "results",
        every_result: bool = False,
        format: str | None = None,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
        overwrite: bool = False,
    ) -> Export:
        """Write results or cumulative steps as CSV, xlsx or JSON.

        The results table holds what was entered, and import reads it back. The metafor table has
        yi and vi for each independent sample, and opens in metafor and JASP as it is.

        table (results|steps|metafor): Which table.
        every_result: In the metafor table, a row for each result with its sample, for rma.mv.
        format (csv|xlsx|json): By default, from the file's name.
        """
        from evidence.analysis.export import export

        scope = _scope(correction, where, as_of)
        return export(self._store, effect, output, table, every_result, format, scope, overwrite)

    def check(self, *, hash: str | None = None, as_of: AsOf = None) -> Checked:
        """Look for damage, altered history, stale numbers and duplicates.

        hash (HASH): A hash from a report, which some entry must have.

        Nothing is written.
        """
        from evidence.changes.check import check

        return check(self._store.database, hash, as_of)

    def backup(self, to: Location | None = None) -> Copied:
        """Save the ledger to a new file, safely while others write.

        The backup is itself a ledger, in SQLite. No file is ever written over.

        to (FILE|FOLDER): Where to; beside the ledger, and named after the time, unless given.
        """
        from evidence.changes.backup import backup

        return backup(self._store, to)

    def copy(self, to: Location) -> Copied:
        """Copy a ledger with its history to SQLite or PostgreSQL.

        to (PATH|URL): A new file, or an empty PostgreSQL database.
        """
        from evidence.changes.backup import copy

        return copy(self._store, to)

    def merge(
        self,
        other: Location,
        *,
        keep: str | None = None,
        reason: str | None = None,
        distinct: bool = False,
        dry_run: bool = False,
    ) -> Merged:
        """Bring in a colleague's ledger with its history.

        other (OTHER): The other ledger's path or URL. It is only read.
        keep (ours|theirs): Whose values stand where the two conflict.

        All its entries are merged, or none: conflicts raise `MergeRefusedError`.
        """
        from evidence.changes.merge.merge import merge

        return merge(self._store, other, keep, reason, dry_run, distinct)

    def provenance(self, *, as_of: AsOf = None) -> Provenance:
        """The last entry with its hash, which differs whenever the ledger has changed."""
        from evidence.analysis.report import provenance

        return provenance(self._store, as_of)

    def claims(self, *, as_of: AsOf = None) -> dict[str, str | None]:
        """Every effect's name with its description, in order of name."""
        from evidence.analysis.report import claims

        return claims(self._store, as_of)

    def reports(
        self, effects: Sequence[str], *, correction: str = DEFAULT_CORRECTION, as_of: AsOf = None
    ) -> LabReport:
        """Like `report` with no effect, but only these are read.

        effects: The names of up to 50 effects.
        """
        from evidence.analysis.report import reports

        return reports(self._store, effects, _scope(correction, None, as_of))

    def extent(self, entry: int) -> dict[str, int]:
        """How many effects, studies, registrations and results an entry wrote, where any.

        entry: The entry's number.
        """
        from evidence.analysis.history import extent

        return extent(self._store, entry)

    def excerpt(self, entry: int, part: slice) -> Entry:
        """An entry, with only some of its changes.

        entry: The entry's number.
        part: Which of the things that `extent` counts to include.
        """
        from evidence.analysis.history import excerpt

        return excerpt(self._store, entry, part)

    def undone_by(self, entry: int) -> int | None:
        """The number of the entry that undid this one, if any did.

        entry: The entry's number.
        """
        from evidence.analysis.history import undone_by

        return undone_by(self._store, entry)

    def refuse_if_damaged(self) -> None:
        """Read every row, and raise a `LedgerError` if the ledger is damaged or was altered."""
        self._store.database.refuse_if_damaged()


def _scope(correction: str, where: Where, as_of: AsOf) -> Scope:
    from evidence.records.filters import Scope

    return Scope.of(correction, where, as_of)
