"""An export's registrations and its effects without results, on their way into a ledger."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from evidence.changes.append import add_names
from evidence.changes.intake.details import effect_details
from evidence.changes.protocol import as_exported
from evidence.changes.register import Plan
from evidence.errors import InputError
from evidence.files.results.companions import EFFECTS, REGISTRATIONS, Records
from evidence.records import values
from evidence.records.fields import STUDY_FIELDS, checked
from evidence.records.values import name_key
from evidence.store import lookup
from evidence.store.change import Change


@dataclass(frozen=True)
class Companions:
    effects: dict[str, dict[str, Any]]  # by name
    plans: list[Plan]

    @classmethod
    def of(cls, records: Records, effect: object) -> Self:
        """`effect` is the name that the user gave to the file's one effect, if any."""
        try:
            effects = {
                lookup.naming("effect", row.get("effect", ""))["name"]: effect_details(row)
                for row in ([] if effect else records.get(EFFECTS, []))
            }
            return cls(effects, [_plan(row, effect) for row in records.get(REGISTRATIONS, [])])
        except InputError as error:
            raise InputError(f'In the table "{REGISTRATIONS}" or "{EFFECTS}": {error}') from None

    def append(self, change: Change) -> None:
        """After the results, add what the ledger lacks. What it holds stays as it is."""
        effects = self._named(change, "effects", {p.effect: {} for p in self.plans} | self.effects)
        studies = self._named(change, "studies", {p.study: p.facts for p in self.plans})
        wanted = {
            (effects[name_key(plan.effect)], studies[name_key(plan.study)]): plan.columns
            for plan in self.plans
        }
        held = change.before.current("registrations", ["effect_id", "study_id"])
        for pair in zip(*held.values(), strict=True):
            wanted.pop(pair, None)
        ids = change.new_ids("registrations", len(wanted))
        change.append_rows(
            "registrations",
            [
                {"id": identity, "effect_id": effect, "study_id": study, **columns}
                for identity, ((effect, study), columns) in zip(ids, wanted.items(), strict=True)
            ],
        )

    @staticmethod
    def _named(
        change: Change, table: str, about: Mapping[str, Mapping[str, Any]]
    ) -> dict[str, int]:
        names = {name_key(name): name for name in about}
        known = lookup.ids_by_key(change.before, table, list(names)) | change.named(table)
        fresh = {key: name for key, name in names.items() if key not in known}
        facts = {key: about[name] for key, name in fresh.items()}
        add_names(change, table, list(fresh.values()), list(fresh), facts)
        return known | change.named(table)


def _plan(row: dict[str, str], effect: object) -> Plan:
    plan = Plan.of(
        str(effect or row.get("effect", "")),
        row.get("study", ""),
        row.get("planned_n", ""),
        row.get("notes", ""),
        {name: row[name] for name in STUDY_FIELDS if name in row},
    )
    abandoned = checked("abandoned", values.flag, row.get("abandoned", "no"))
    early = checked("in_advance", values.flag, row["in_advance"]) if "in_advance" in row else None
    columns = {"abandoned": abandoned, "in_advance": early}
    return replace(plan, columns=plan.columns | columns | as_exported(row))
