"""A study's name holds for the whole ledger, so a result or plan may land in another's study."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from evidence.errors import InputError
from evidence.records.notation import some
from evidence.records.values import name_key
from evidence.store.lookup import ids_by_key
from evidence.store.snapshot import Snapshot


@dataclass(frozen=True)
class Joined:
    """A held study. It is `foreign` if the one who now joins it has written nothing of it."""

    study: int
    name: str
    author: str
    effects: list[str]
    foreign: bool

    def __str__(self) -> str:
        about = f", with results for {some(self.effects)}" if self.effects else ""
        return f'"{self.name}" that {self.author} entered{about}'


def find(
    snapshot: Snapshot, pairs: Collection[tuple[int | None, int | None]], author: str
) -> list[Joined]:
    """The held studies among these ids of effect and study, unless registered for that effect."""
    studies = {study for _, study in pairs if study}
    plans = snapshot.current("registrations", ["effect_id", "study_id"], study_id=studies)
    unplanned = set(pairs).difference(zip(*plans.values(), strict=True))
    studies = {study for _, study in unplanned if study}
    authors, effects = _authors(snapshot, studies), defaultdict(set)
    results = snapshot.results(["study_id", "effect"], study_id=studies)
    for study, effect in zip(*results.values(), strict=True):
        effects[study].add(f'"{effect}"')
    names = snapshot.current("studies", ["id", "name"], id=studies)
    return [
        Joined(
            study,
            name,
            authors[study][0],
            sorted(effects[study]),
            name_key(author) not in map(name_key, authors[study]),
        )
        for study, name in sorted(zip(*names.values(), strict=True))
    ]


def announce(
    snapshot: Snapshot, effect: str, study: str, author: str, *, agreed: bool
) -> list[str]:
    """Say that a study that is there is being joined. If that is someone else's, ask first."""
    pair = _id_of(snapshot, "effects", effect), _id_of(snapshot, "studies", study)
    for joined in find(snapshot, [pair], author):
        if joined.foreign and not agreed:
            raise InputError(
                f"There is a study {joined}. If yours is that same study, say so with `join`. If "
                "it is another, give it a name of its own."
            )
        return [f"It joins the study {joined}."]
    return []


def _id_of(snapshot: Snapshot, table: str, name: str) -> int | None:
    return ids_by_key(snapshot, table, [key := name_key(name)]).get(key)


def _authors(snapshot: Snapshot, studies: Collection[int]) -> dict[int, list[str]]:
    """Those who have written each study, or a result or registration of it, the earliest first."""
    written = [snapshot.versions("studies", ["id", "entry"], id=studies)]
    for table in ("results", "registrations"):
        written.append(snapshot.versions(table, ["study_id", "entry"], study_id=studies))
    entries = snapshot.entries({entry for each in written for entry in each["entry"]})
    names, authors = dict(zip(entries["id"], entries["author"], strict=True)), defaultdict(list)
    for each in written:
        for study, entry in zip(*each.values(), strict=True):
            authors[study].append(names[entry])
    return authors
