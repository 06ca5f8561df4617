"""Import metadat's data sets with `effect` alone, and compare each pool with metafor's.

Usage: python benchmarks/metadat.py [RSCRIPT]. It needs R with metafor, and skips without.
"""

import csv
import math
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from evidence import Ledger
from evidence.errors import InputError


def outcome(folder: Path, answer: dict[str, str]) -> tuple[str, str]:
    """Whether a set is "right", "asked" or "different", and the details."""
    ledger = Ledger(folder / f"{answer['name']}.db")
    try:
        ledger.import_(folder / f"{answer['name']}.csv", effect="e")
    except InputError as error:
        return "asked", " ".join(str(error).split())[:400]
    samples, estimate, se = (float(answer[key]) for key in ("samples", "estimate", "se"))
    expected = f"metafor has {estimate:.4f} ({se:.4f}) from {samples:.0f}"
    if not (pooled := ledger.report("e").pooled):
        return "different", f"nothing pooled; {expected}"
    # Files that give a size twice, as a ratio and as its log, differ in their rounding.
    agrees = math.hypot(pooled.estimate - estimate, pooled.se - se) < se / 50
    found = f"{pooled.metric} {pooled.estimate:.4f} ({pooled.se:.4f}) from {pooled.samples}"
    if agrees and pooled.samples == samples:
        return "right", found
    return "different", f"{found}; {expected}"


def main(rscript: str = "Rscript") -> int:
    probe = [rscript, "-e", "library(metafor)"]
    if not shutil.which(rscript) or subprocess.run(probe, capture_output=True).returncode:
        print("Skipped: R with metafor is not installed.")
        return 0
    counts: Counter[str] = Counter()
    with TemporaryDirectory() as name:
        subprocess.run([rscript, Path(__file__).with_suffix(".R"), name], check=True)
        for answer in csv.DictReader(Path(name, "answers.txt").read_text().splitlines()):
            verdict, details = outcome(Path(name), answer)
            counts[verdict] += 1
            several = " (several outcomes)" * (answer["several"] == "TRUE")
            print(f"{verdict:9} {answer['name']}{several}: {details}")
    print(", ".join(f"{counts[each]} {each}" for each in ("right", "asked", "different")))
    return int(counts["different"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
