"""The view of `log` and `calc` for a study that ran at several sites."""

import re
from collections import Counter

from evidence.forms.tables.attrition import in_words
from evidence.records.metrics import METRICS
from evidence.records.notation import counted, listed, number, odds, size, some
from evidence.records.results import Calculation
from evidence.records.sites import Site, Sites
from evidence.report.blocks import Block, Bullets, Heading, Paragraph, table
from evidence.report.views.exclusions import attrition_table
from evidence.report.views.results import movement

_EFFECT = "The effect is "


def sites_view(sites: Sites) -> list[Block]:
    results = [(each, each.result) for each in sites.sites if each.result]
    counts = {each.site: each.attrition for each in sites.sites if each.attrition}
    blocks: list[Block] = [Paragraph(" ".join([*_done(sites), *sites.remarks]))]
    if results:
        blocks += [Heading("Participants"), *attrition_table("Site", [*counts], [*counts.values()])]
        blocks += [Heading("Results"), *_results(results), *_assumed([r for _, r in results])]
    return blocks + (movement(sites.before, sites.after) if sites.after else [])


def _done(sites: Sites) -> list[str]:
    times = Counter(each.status for each in sites.sites)
    fates = listed([f"{count:,} {status}" for status, count in times.items()])
    said = [f"{counted(len(sites.sites), 'site')}, named {sites.named_by}: {fates}."]
    if sites.effect is None:
        said.append("Nothing was saved.")
    elif times.keys() <= {"unchanged"} or sites.entry is None:
        said.append("Nothing was added: the ledger holds this already.")
    else:
        said.append(f'This is entry {sites.entry}, on "{sites.effect}".')
    for status in ("amended", "skipped"):
        if names := [f'"{each.site}"' for each in sites.sites if each.status == status]:
            said.append(f"{status.capitalize()}: {some(names)}.")
    if times["added"]:
        first = next(each for each in sites.sites if each.status == "added")
        said.append(f'Each site is a study, such as "{first.study}".')
    return said


def _results(results: list[tuple[Site, Calculation]]) -> list[Block]:
    metrics = {METRICS[result.metric].name for _, result in results if result.metric}
    rows = [
        (
            site.site,
            site.id,
            result.participants and f"{result.participants:,}",
            number(result.difference),
            size(result.estimate, (result.variance or 1) ** 0.5),
            odds(result.log_lr.aicc),
            odds(result.log_bf),
        )
        for site, result in results
    ]
    headers = ("Result", "n", "Difference", " or ".join(sorted(metrics)), "Ratio", "BF")
    key = "The ratio (AICc) and the Bayes factor (BF) favour model 2 at 10:1, and model 1 at 1:10."
    return [table([("Site", "l"), *((h, "r") for h in headers)], rows), Paragraph(key, "note")]


def _assumed(results: list[Calculation]) -> list[Block]:
    """What holds at every site. `show` has the rest."""
    first, *others = results
    shared = [line for line in first.assumptions if all(line in r.assumptions for r in others)]
    tabled = set(map(in_words, first.details["exclusions"]))
    shared = [line for line in shared if line not in tabled and not line.startswith(_EFFECT)]
    # The sentence on the effect has each site's own estimate after its last colon.
    for line in (line for line in first.assumptions if line.startswith(_EFFECT)):
        shared.append(re.sub(r": [^\s:]+?(?=\.$|\. |, taken)", "", line))
    models = f"Model 2 is {first.details['model2']}, and model 1 is {first.details['model1']}."
    return [Heading("Assumed"), Bullets([models, *shared])]
