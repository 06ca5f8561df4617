"""The pages of a study and of a result."""

from flask import Blueprint, render_template, request

from evidence.records.contents import Study
from evidence.records.results import Result
from evidence.report.views.contents import study_opening
from evidence.report.views.results import result_view
from evidence.web.blocks import Page
from evidence.web.history import history_page
from evidence.web.site import as_of, reader

blueprint = Blueprint("results", __name__)

_RESULTS_A_PAGE = 10


@blueprint.get("/study")
def study() -> str:
    found = named_study(request.args.get("name", ""), as_of())
    page = Page("page", _RESULTS_A_PAGE, len(found.results))
    return render_template(
        "study.html",
        study=found,
        described=study_opening(found),
        page=page,
        results=[(result, result_view(result).lowered()) for result in found.results[page.part]],
        history=history_page(reader().history(study=found.study, as_of=as_of())),
    )


@blueprint.get("/result/<int:number>")
def result(number: int) -> str:
    found = numbered_result(number, as_of())
    history = history_page(reader().history(result=number, as_of=as_of()))
    return render_template("result.html", result=found, view=result_view(found), history=history)


def named_study(name: str, as_of: int | str | None = None) -> Study:
    found = reader().show(f"study:{name}", as_of=as_of, explain=False)
    assert isinstance(found, Study)
    return found


def numbered_result(number: int, as_of: int | str | None = None) -> Result:
    found = reader().show(number, as_of=as_of)
    assert isinstance(found, Result)
    return found
