"""Documents as text, with no file written."""

from pathlib import Path

from evidence.report.saving import document_files


def html_file(ledger, effect=None, **options):
    path = Path("report.html")
    return document_files(ledger, ledger.report(effect, **options), path)[0][path].decode()
