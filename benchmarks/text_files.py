"""How often each library finds the encoding and the delimiter of a short file, and how fast.

Run it with `python benchmarks/text_files.py`. Candidates that are not installed are passed over.

Of its 600 files, chardet 7.8 limited to our encodings read 600 rightly, and charset-normalizer 3.5
599: it takes short UTF-8 with a "χ²" for Windows-1252. Of the delimiters, clevercsv 0.8.5 found
582, DuckDB 2.0 439 and `csv.Sniffer` 365.
"""

import csv
import io
import random
import time

NAMES = [
    "Müller", "García", "Sørensen", "Lefèvre", "Björk", "Núñez", "Gonçalves", "Åberg", "Weiß",
    "O’Brien", "Šimek", "Zoë", "Côté", "Exp 1–2", "Dvořák", "Łukasz", "Öztürk", "χ² test", "王",
]  # fmt: skip
HEADERS = [
    ["study", "n1", "mean1", "sd1", "n2", "mean2", "sd2"],
    ["study", "n", "r"],
    ["study", "stat", "design"],
    ["study", "stat"],
    ["study", "estimate", "se", "notes"],
    ["study", "score"],
]
TITLES = [
    "",
    "",
    "",
    "Priming studies\n",
    "Table 1: Means, SDs and sizes\n\n",
    "Lab A; May, 2020\n",
]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
MARKS = ",;\t|"


def lab_file(rng):
    """A table of 1 to 12 rows with one accented name, its delimiter and its encoding."""
    mark, header, encoding = rng.choice(",;\t"), rng.choice(HEADERS), rng.choice(ENCODINGS)
    point = "," if mark == ";" or (mark == "\t" and rng.random() < 0.3) else "."
    style = rng.choice(["{} 2010", "{} et al. (2010)", "{}, J.", "{}, Lee, & Kim (2010)", "{}"])

    def cell(column):
        number = f"{rng.uniform(0, 9):.2f}".replace(".", point)
        return {
            "study": style.format(rng.choice(["Smith", "Jones", "Lee", "O'Neil"])),
            "stat": rng.choice([f"t(38) = {number}", f"F(1, 36) = {number}, p < .05"]),
            "design": "between",
            "notes": rng.choice(["", "pilot; online", "see p. 3, left", 'the "easy" task']),
        }.get(column, rng.randint(10, 99) if column[0] == "n" else number)

    rows = [[cell(column) for column in header] for _ in range(rng.randint(1, 12))]
    names = [name for name in NAMES if name.encode(encoding, "ignore").decode(encoding) == name]
    rng.choice(rows)[0] = style.format(rng.choice(names))
    text = io.StringIO()
    text.write(rng.choice(TITLES))
    csv.writer(text, delimiter=mark, lineterminator=rng.choice(["\n", "\r\n"])).writerows(
        [header, *rows]
    )
    return text.getvalue(), mark, encoding


def normalizer(data, **settings):
    from charset_normalizer import from_bytes

    return from_bytes(data, **settings).best().encoding


def chardet(data, **settings):
    from chardet import detect

    return detect(data, **settings)["encoding"]


def cchardet(data):
    from cchardet import detect

    return detect(data)["encoding"]


def chardetng(data):
    from chardetng_py import detect

    return detect(data, allow_utf8=True)


def clevercsv(text, **settings):
    from clevercsv import Detector

    return Detector().detect(text, delimiters=list(MARKS), **settings).delimiter


def duck(text):
    import tempfile

    import duckdb

    with tempfile.NamedTemporaryFile("w", encoding="utf-8", newline="") as file:
        file.write(text.replace("\r\n", "\n"))
        file.flush()
        query = f"select Delimiter from sniff_csv('{file.name}', ignore_errors=true)"
        return duckdb.sql(query).fetchall()[0][0]


THREE = ["utf_8", "utf_16", "cp1252"]
ALSO = ["ascii", "utf-8-sig", "utf-16-le", "utf-16-be"]
DECODERS = {
    "charset-normalizer": normalizer,
    "charset-normalizer, three encodings": lambda data: normalizer(data, cp_isolation=THREE),
    "the same, threshold 1": lambda data: normalizer(data, cp_isolation=THREE, threshold=1),
    "chardet": chardet,
    "chardet, three encodings": lambda data: chardet(data, include_encodings=[*THREE, *ALSO]),
    "cchardet": cchardet,
    "chardetng": chardetng,
}
SNIFFERS = {
    "csv.Sniffer": lambda text: csv.Sniffer().sniff(text, MARKS).delimiter,
    "clevercsv": clevercsv,
    "clevercsv, consistency": lambda text: clevercsv(text, method="consistency"),
    "DuckDB": duck,
}


def score(name, is_right, files):
    """Print the number right, and the CPU time of the first call, which includes the import."""
    right, times = 0, []
    for file in files:
        start = time.process_time()
        try:
            right += is_right(*file)
        except ImportError:
            return
        except Exception:  # Each library has its own way to give up.
            pass
        times.append(time.process_time() - start)
    print(f"{name:40}{right:4} of {len(files)}{1000 * times[0]:6.0f} ms", flush=True)


def main():
    rng = random.Random(1)
    files = [lab_file(rng) for _ in range(600)]
    for name, find in DECODERS.items():

        def decodes(text, _, encoding, find=find):
            data = text.encode(encoding)
            return data.decode(find(data)).removeprefix("\ufeff") == text

        score(name, decodes, files)
    for name, find in SNIFFERS.items():
        score(name, lambda text, mark, _, find=find: find(text) == mark, files)


if __name__ == "__main__":
    main()
