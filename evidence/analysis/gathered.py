"""Whether the ledger itself shows that an effect's studies were gathered from the literature."""

import re

from evidence.records.base import Row, rows_of
from evidence.store.snapshot import Snapshot

_MANY_LABS = 3
# The first author of "Bem 2011, test 1" or "Elliot et al. (2010)", but not of "Pilot 2024".
_CITED = re.compile(
    r"(?!(?:pilot|study|exp|experiment|replication|wave|cohort|class|thesis|spring|summer|autumn"
    r"|fall|winter)\b)([^\W\d_][^\s\d,]{1,30})\D{0,40}?(?<=[ (])(?:19|20)\d\d(?![\d/-])",
    re.IGNORECASE,
)


def are_gathered(snapshot: Snapshot, study_ids: dict[int, list[int]]) -> set[int]:
    """The keys whose studies are all in print, or come from several labs or first authors."""
    wanted = {study for ids in study_ids.values() for study in ids}
    found = snapshot.current("studies", ["id", "name", "lab", "citation", "published"], id=wanted)
    studies = {study["id"]: study for study in rows_of(found)}
    return {key for key, ids in study_ids.items() if _gathered([studies[each] for each in ids])}


def _gathered(studies: list[Row]) -> bool:
    authors = [cited and cited[1] for cited in (_CITED.match(study["name"]) for study in studies)]
    labs = {study["lab"] or author for study, author in zip(studies, authors, strict=True)}
    return len(labs - {None}) >= _MANY_LABS or all(
        (study["citation"] or author) if study["published"] is None else study["published"]
        for study, author in zip(studies, authors, strict=True)
    )
