"""`Ledger`: the Python API, and the only door to the data.

Each method imports its own module, so that a command loads only what it uses.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, overload

from evidence.records.fields import DEFAULT_CORRECTION
from evidence.records.filters import AsOf, Scope, Where
from evidence.store.access import Store

if TYPE_CHECKING:
    from evidence.files.sources import Source
    from evidence.records.anova import Anova
    from evidence.records.contents import Created, Drawer, Effect, Listing, Logged, Study
    from evidence.records.history import Entry, History, Revised
    from evidence.records.meta import Meta
    from evidence.records.plan import Plan
    from evidence.records.replication import Curves, Replication, Scoreboard
    from evidence.records.report import Changes, Combined, Demo, LabReport, Provenance, Report
    from evidence.records.results import Calculation, Result
    from evidence.records.transfers import Export, Import
    from evidence.records.upkeep import Checked, Copied, Merged
    from evidence.store.database import Location

Number = float | str | None


class Ledger:
    """A lab's ledger. It has a method for each command, and returns frozen records.

    >>> ledger = Ledger("lab.db")
    >>> ledger.log("typeface", study="Exp 1", stat="t(38) = 1.04", design="between")
    >>> ledger.report("typeface").sentence

    These parameters mean the same in every method that has them:

    effect: An effect's name. Where it may be left out, that means every effect.
    correction: The correction for parameters: aicc, aic or bic.
    where: Conditions on any column or moderator, such as "lab=Leiden" or "date>=2015".
    as_of: Read the ledger as it stood at this entry or date.
    reason: Why, for the history.
    """

    def __init__(self, db: Location | None = None, *, author: str | None = None) -> None:
        """Name a ledger; nothing is opened or created until a method needs it.

        db: A file or a PostgreSQL URL; else EVIDENCE_DB, else evidence.db.
        author: Who makes new entries; else EVIDENCE_USER, else the login name.
        """
        self._store = Store(db, author)

    @property
    def location(self) -> str:
        return self._store.location

    def __repr__(self) -> str:
        return f"Ledger({self.location!r})"

    @staticmethod
    def demo(db: Location | None = None) -> Demo:
        """Build the sample ledger and report on it.

        db: Where; evidence-demo.db unless given. A ledger that exists is never written to.
        """
        from evidence.changes.demo import demo

        return demo(db)

    def init(self) -> Created:
        """Create an empty ledger, unless there is one."""
        from evidence.changes.log import init

        return init(self._store)

    def log(
        self,
        effect: str,
        study: str | None = None,
        *,
        moderators: Mapping[str, object] | None = None,
        **fields: object,
    ) -> Logged:
        """Record one result. Logging it again adds nothing.

        study: The piece of research.
        moderators: Anything else that describes the result, by name.
        fields: What `calc` takes, and what describes the study or result, such as `date`.
        """
        from evidence.changes.log import log

        return log(self._store, effect, study, moderators, fields)

    @staticmethod
    def calc(**fields: object) -> Calculation:
        """The ratios, effect sizes and Bayes factors of one result, with no ledger.

        fields: The numbers of one form (see docs/forms.md), and any of `scale`,
            `prior_probability`, `prior_odds`, `curve` and `explain`.
        """
        from evidence.forms.calc import calc

        return calc(fields)

    @staticmethod
    def anova(
        *,
        anova: object = None,
        data: object = None,
        model: str | None = None,
        subject: str | None = None,
        within: str | None = None,
        where: str | None = None,
        design: str | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
        correction: str = DEFAULT_CORRECTION,
    ) -> Anova:
        """A ratio for every term of a design, with no ledger.

        model: The terms, as a formula, for `data`.
        anova, data, subject, within, where, design, sheet, decimal: As in `calc`.
        """
        from evidence.forms.anova import anova as every_term

        return every_term(
            anova, data, model, subject, within, where, design, sheet, decimal, correction
        )

    def import_(
        self,
        source: Source,
        *,
        effect: str | None = None,
        map: Mapping[str, str] | None = None,
        set: Mapping[str, object] | None = None,
        sheet: str | Sequence[str] = (),
        treatment: str | Sequence[str] = (),
        original: str | Sequence[str] = (),
        skip_row: Sequence[int | str] = (),
        decimal: str | None = None,
        dates: str | None = None,
        samples: str | None = None,
        prefer: str | None = None,
        confirm: bool = False,
        skip_invalid: bool = False,
        update: bool = False,
        dry_run: bool = False,
        reason: str | None = None,
        progress: Callable[[str], None] = lambda stage: None,
    ) -> Import:
        """Record a file of results, all or nothing. A refusal raises `ImportRefusedError`.

        source: A path, "-" for standard input, an `Upload` or a data frame.
        effect: The effect of every row.
        map: The column that holds each of these fields.
        set: A value of each of these fields, for rows that lack one.
        sheet: The sheets to read; all unless given.
        treatment: The condition that is group 1, where headers name the conditions.
        original: The studies that are originals.
        skip_row: Rows to leave out, by their numbers in the file.
        decimal: The decimal mark, where it is unclear: point or comma.
        dates: How to read 01/02/2013.
        samples: Whether a sample's name holds within its study or across studies.
        prefer: Which to use where a row's two forms clash.
        confirm: Accept the tests that were found in running text.
        skip_invalid: Import the usable rows, and list the others.
        update: Amend the results that the ledger holds with other values.
        dry_run: Say what would happen, and change nothing.
        progress: Is called with the name of each stage.
        """
        from evidence.changes.import_ import import_
        from evidence.files.results.draft import Options

        options = Options.of(
            effect, map, set, sheet, treatment, original, skip_row, decimal, dates, samples, prefer
        )
        return import_(
            self._store, source, options, confirm, skip_invalid, update, dry_run, reason, progress
        )

    @staticmethod
    def template(output: Location | None = None, *, overwrite: bool = False) -> Export:
        """An empty workbook to fill in and import, with an example row for each form.

        output: The file to write.
        overwrite: Replace the file if it exists.
        """
        from evidence.analysis.export import blank_workbook

        return blank_workbook(output, overwrite)

    @overload
    def report(
        self,
        effect: str,
        *,
        steps: bool = ...,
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
        correction: str = ...,
        where: Where = ...,
        as_of: AsOf = ...,
    ) -> LabReport: ...
    def report(
        self,
        effect: str | None = None,
        *,
        steps: bool = False,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Report | LabReport:
        """The cumulative evidence for one effect, sample by sample, or for every effect.

        steps: With no effect named, give every effect's steps too.
        """
        from evidence.analysis.report import report

        return report(self._store, effect, steps, Scope.of(correction, where, as_of))

    def since(
        self,
        since: int | str | date,
        effect: str | None = None,
        *,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Changes:
        """Which results were entered lately, and which readings changed.

        since: After this entry or moment, or from the start of this day.
        """
        from evidence.analysis.since import since as changes

        return changes(self._store, since, effect, Scope.of(correction, where, as_of))

    def combine(
        self,
        effect: str | None = None,
        *,
        lr: float | str | Iterable[float | str] = (),
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Combined:
        """Multiply an effect's corrected ratios, one for each sample.

        lr: Ratios to multiply, in place of an effect.
        """
        from evidence.analysis.combine import combine

        return combine(self._store, effect, lr, Scope.of(correction, where, as_of))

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
        """Test each sample, and all together, against a prior size: by default the originals'.

        With no effect, it scores all that have an original and a replication. Filters choose
        the replications, never the prior.

        prior: The prior size in raw units.
        prior_d: The prior size as a d.
        against: The study that gives the prior size.
        """
        from evidence.analysis.replication.replicate import replicate

        scope = Scope.of(correction, where, as_of)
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

        prior, prior_d, against: As in `replicate`; failing those, the smallest size of interest.
        """
        from evidence.analysis.replication.curves import curves

        scope = Scope.of(correction, where, as_of)
        return curves(self._store, effect, prior, prior_d, against, scope)

    def meta(
        self,
        effect: str,
        *,
        method: str = "reml",
        knapp_hartung: bool = False,
        robust: bool = False,
        raw: bool = False,
        moderator: str | Sequence[str] = (),
        factor: str | Sequence[str] = (),
        together: bool = False,
        prior_scale: float | str | Sequence[float | str] = (),
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Meta:
        """Pool one effect's samples, and show how far the answer can be trusted.

        method: The estimator of τ²: reml, ml, dl, pm or common.
        knapp_hartung: Use Knapp-Hartung intervals.
        robust: Use every result, with errors clustered by sample.
        raw: Pool the differences in their own units.
        moderator: Columns to regress on, each in a model of its own.
        factor: The same, for columns whose numbers are labels.
        together: Put all the moderators in one model.
        prior_scale: Further Cauchy scales at which to give the Bayes factors.
        """
        from evidence.analysis.meta.meta import meta
        from evidence.analysis.meta.options import Options

        options = Options.parse(
            method, knapp_hartung, robust, raw, moderator, factor, together, prior_scale
        )
        return meta(self._store, effect, options, Scope.of(correction, where, as_of))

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
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Plan:
        """How large the next study must be, and what it is likely to show.

        Unless a size is given, it is the effect's smallest size of interest or pooled estimate.

        d: The size, for two groups.
        dz: The size, for pairs or one sample.
        r: The size as a correlation; in a within design, the correlation of the pairs.
        design: between, within, one-sample or correlation.
        ratio: The likelihood ratio to reach.
        probability: The wanted chance of reaching it.
        n: Say what a study of this size would show.
        """
        from evidence.analysis.plan.plan import plan

        scope = Scope.of(correction, where, as_of)
        return plan(self._store, effect, d, dz, r, design, ratio, probability, n, scope)

    def list(
        self,
        effect: str | None = None,
        *,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Listing:
        """The results of one effect or of all, retracted ones too, in the order of the steps."""
        from evidence.analysis.contents import listing

        return listing(self._store, effect, Scope.of(correction, where, as_of))

    def show(self, what: int | str, *, as_of: AsOf = None, **asked: object) -> Result | Study:
        """A result or a study: the input, the working and the assumptions.

        what: A result's number, or a study's name.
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
        rename: str | None = None,
        new: bool = False,
        reason: str | None = None,
        as_of: AsOf = None,
    ) -> Effect:
        """Show, describe or rename an effect; "" clears a value.

        description: What is claimed.
        positive: What a positive difference means.
        smallest: The smallest size of interest, in raw units.
        smallest_d: The same as a d.
        unit: The size of one d in raw units, for raw estimates.
        rename: A new name.
        new: Add an effect that has no results yet.
        """
        from evidence.changes.effect import effect as describe

        facts = {"description": description, "positive": positive, "unit": unit}
        sizes = {"smallest": smallest, "smallest_d": smallest_d}
        return describe(self._store, effect, facts | sizes, rename, new, reason, as_of)

    def amend(
        self,
        what: int | str | None = None,
        *,
        reason: str,
        moderators: Mapping[str, object] | None = None,
        rename: str | None = None,
        recompute: bool = False,
        **fields: object,
    ) -> Revised:
        """Correct a result or a study; the old values stay on record.

        what: A result's number, a study's name or, with `study`, an effect.
        moderators: Moderators to set.
        rename: A new name for a study.
        recompute: Work the stored numbers out again from the input.
        fields: Those of `log`; "" clears one. A whole new form replaces the numbers. After a
            result's number, `effect` and `study` move it.
        """
        from evidence.changes.amend import amend

        return amend(self._store, what, reason, moderators, rename, recompute, fields)

    def retract(
        self, what: int | str | None = None, *, study: str | None = None, reason: str
    ) -> Revised:
        """Stop a result, or a study with all its results, from counting. It stays on record.

        what: A result's number, a study's name or, with `study`, an effect.
        study: This study or, after an effect, its result for that effect.
        """
        from evidence.changes.retract import retract

        return retract(self._store, what, study, reason)

    def restore(
        self, what: int | str | None = None, *, study: str | None = None, reason: str
    ) -> Revised:
        """Let a retracted result or study count again.

        what, study: As in `retract`.
        """
        from evidence.changes.retract import restore

        return restore(self._store, what, study, reason)

    def undo(self, entry: int | str, *, reason: str, changed: str | None = None) -> Revised:
        """Undo an import as a whole.

        entry: The import's entry.
        changed: Whether to "keep" or "undo" those of its results that were changed since.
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
        """What changed, from what to what, by whom, when and why.

        effect: Only this effect or, if no effect has the name, this study.
        study: Only this study.
        result: Only this result.
        entry: This entry, in full.
        limit: Only so many of the latest entries.
        """
        from evidence.analysis.history import history

        return history(self._store, effect, study, result, entry, limit, as_of)

    def register(
        self,
        effect: str,
        *,
        study: str,
        planned_n: int | str | None = None,
        notes: str | None = None,
        reason: str | None = None,
        **facts: object,
    ) -> Revised:
        """Announce a planned study. Logging a result completes it; registering again revises it.

        study: The study's name.
        planned_n: The planned participants.
        notes: The plan, or a link to it.
        facts: What describes a study in `log`, such as `date` and `lab`.
        """
        from evidence.changes.register import register

        return register(self._store, effect, study, planned_n, notes, reason, facts)

    def abandon(self, effect: str, *, study: str, reason: str) -> Revised:
        """Record that a planned study will give no result for this effect.

        study: The study's name.
        """
        from evidence.changes.register import abandon

        return abandon(self._store, effect, study, reason)

    def drawer(self, effect: str | None = None, *, as_of: AsOf = None) -> Drawer:
        """The registered studies, and what became of each."""
        from evidence.analysis.drawer import drawer

        return drawer(self._store, effect, as_of)

    def export(
        self,
        effect: str | None = None,
        *,
        output: Location | None = None,
        table: str = "results",
        format: str | None = None,
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
        overwrite: bool = False,
    ) -> Export:
        """A table of one effect or of all, for other programs.

        output: The file to write.
        table: results (as entered, which `import_` reads back), steps, or metafor (yi and vi).
        format: csv, xlsx or json; by default, from the file's name.
        overwrite: Replace the file if it exists.
        """
        from evidence.analysis.export import export

        scope = Scope.of(correction, where, as_of)
        return export(self._store, effect, output, table, format, scope, overwrite)

    def check(self, *, hash: str | None = None, as_of: AsOf = None) -> Checked:
        """Look for damage, altered history, stale numbers and duplicates. Nothing is written.

        hash: A hash from a report, which some entry must have.
        """
        from evidence.changes.check import check

        return check(self._store.database, hash, as_of)

    def backup(self, to: Location | None = None) -> Copied:
        """Save the ledger to a new SQLite file, safely while others write.

        to: A file or folder; by default beside the ledger, and named after the time.
        """
        from evidence.changes.backup import backup

        return backup(self._store, to)

    def copy(self, to: Location) -> Copied:
        """Copy the ledger with its history.

        to: A new SQLite file, or an empty PostgreSQL database.
        """
        from evidence.changes.backup import copy

        return copy(self._store, to)

    def merge(
        self,
        other: Location,
        *,
        keep: str | None = None,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> Merged:
        """Bring in a colleague's entries, all or none. Conflicts raise `MergeRefusedError`.

        other: The other ledger's path or URL. It is only read.
        keep: Whose values stand where the two conflict: ours or theirs.
        dry_run: Say what would happen, and change nothing.
        """
        from evidence.changes.merge.merge import merge

        return merge(self._store, other, keep, reason, dry_run)

    def provenance(self, *, as_of: AsOf = None) -> Provenance:
        """The last entry with its hash, which differs whenever the ledger has changed."""
        from evidence.analysis.overview import provenance

        return provenance(self._store, as_of)

    def claims(self, *, as_of: AsOf = None) -> dict[str, str | None]:
        """Every effect's name with its description, in order of name."""
        from evidence.analysis.overview import claims

        return claims(self._store, as_of)

    def reports(self, effects: Sequence[str], *, as_of: AsOf = None) -> LabReport:
        """Like `report` with no effect, but only these are read.

        effects: The names of up to 50 effects.
        """
        from evidence.analysis.overview import reports

        return reports(self._store, effects, as_of)

    def extent(self, entry: int) -> dict[str, int]:
        """How many effects, studies, registrations and results this `entry` wrote, where any."""
        from evidence.analysis.history import extent

        return extent(self._store, entry)

    def excerpt(self, entry: int, part: slice) -> Entry:
        """This `entry`, with its changes to only a `part` of the things that `extent` counts."""
        from evidence.analysis.history import excerpt

        return excerpt(self._store, entry, part)

    def refuse_if_damaged(self) -> None:
        """Read every row, and raise a `LedgerError` if the ledger is damaged or was altered."""
        self._store.database.refuse_if_damaged()
