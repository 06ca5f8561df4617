"""`view` turns a record into blocks, and loads only the module that does so."""

from importlib import import_module

from evidence.records.base import Record
from evidence.report.blocks import View

# Each record's type, with the module and function that show it. The function returns a `View`
# or, if nothing takes its parts separately, a list of blocks.
VIEWS = {
    "Anova": "anova.anova_view",
    "Created": "contents.created_view",
    "Effect": "contents.effect_view",
    "Listing": "contents.listing_view",
    "Study": "contents.study_view",
    "Demo": "demo.demo_view",
    "History": "history.history_view",
    "Revised": "history.revised_view",
    "Drawer": "history.drawer_view",
    "Registered": "protocol.registered_view",
    "Protocol": "protocol.protocol_view",
    "Meta": "meta.meta_view",
    "Plan": "plan.plan_view",
    "Replication": "replication.replication_view",
    "Scoreboard": "replication.scoreboard_view",
    "Report": "report.report_view",
    "LabReport": "overview.lab_view",
    "Combined": "report.combined_view",
    "Calculation": "results.calculation_view",
    "Result": "results.result_view",
    "Logged": "results.logged_view",
    "Sites": "sites.sites_view",
    "Saved": "transfers.saved_view",
    "Changes": "since.changes_view",
    "Import": "transfers.import_view",
    "Export": "transfers.export_view",
    "Checked": "upkeep.checked_view",
    "Copied": "upkeep.copied_view",
    "Merged": "upkeep.merged_view",
}


def has_view(record: Record) -> bool:
    return type(record).__name__ in VIEWS


def view(record: Record) -> View:
    module, function = VIEWS[type(record).__name__].split(".")
    shown = getattr(import_module(f"{__name__}.{module}"), function)(record)
    return shown if isinstance(shown, View) else View(body=shown)
