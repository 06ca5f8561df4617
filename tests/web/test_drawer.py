def statuses(ledger):
    return {each.study: each.status for each in ledger.drawer().studies}


def test_a_study_is_registered_and_then_logged(visitor, sample):
    visitor.open("/effect?name=typeface")
    visitor.follow("Register a study")
    page = visitor.press("Register", study="Exp 2", planned_n="many", lab="Leiden")
    assert (page.status, page.invalid, page.value("lab")) == (422, {"planned_n"}, "Leiden")
    visitor.press("Register", planned_n=120)
    assert "0 of 120" in visitor.follow("See the file drawer").rows[1]
    visitor.follow("Log its result")
    visitor.press("Correlation")
    visitor.press("Show the ratio", r=0.3, n=120)
    visitor.press("Save to the ledger")
    assert statuses(sample) == {"Exp 2": "completed"}
    assert sample.show("Exp 2").lab == "Leiden"
    assert "Log its result" not in visitor.follow("File drawer").text


def test_a_planned_study_is_abandoned(visitor, sample):
    sample.register("typeface", study="Exp 2")
    visitor.open("/drawer")
    visitor.follow("Abandon")
    assert visitor.press("Abandon it").status == 422
    visitor.press("Abandon it", reason="too few signed up")
    assert statuses(sample) == {"Exp 2": "abandoned"}
    assert "too few signed up" in visitor.follow("See the file drawer").text


def test_a_plan_is_shown_and_downloaded(visitor, sample):
    visitor.open("/register?effect=typeface")
    visitor.press("Register", study="Exp 2", planned_n=137, smallest_d=0.3, notes="Two fonts")
    visitor.follow("See the file drawer")
    assert "137" in visitor.follow("The plan").text
    assert "Two fonts" in visitor.follow("Markdown").text


def test_numbers_in_place_of_a_registered_analysis_need_a_reason(visitor, sample):
    sample.register("typeface", study="Exp 2", model1="y ~ 1", model2="y ~ font")
    visitor.open("/log?effect=typeface&study=Exp+2&form=correlation")
    visitor.press("Show the ratio", r=0.3, n=120)
    assert visitor.press("Save to the ledger").invalid == {"reason"}
    assert "Logged result" in visitor.press("Save to the ledger", reason="data were lost").text


def test_registering_reads_no_file_of_the_servers(visitor, sample, tmp_path):
    (plan := tmp_path / "plan.toml").write_text("planned_n = 137")
    sent = dict(visitor.open("/register?effect=typeface&study=S").controls)
    paths = dict.fromkeys(("plan", "pilot", "data", "anova"), str(plan))
    assert not sent.keys() & paths.keys()
    assert visitor.client.post("/register", data=sent | paths).status_code == 303
    assert [each.planned_n for each in sample.drawer().studies] == [None]


def test_a_registration_needs_both_names(visitor, sample):
    visitor.open("/register")
    assert visitor.press("Register", effect="typeface").invalid == {"study"}
    assert visitor.press("Register", effect="", study="Exp 2").invalid == {"effect"}
    assert not statuses(sample)


def test_one_study_or_all_are_marked_as_unselected(newcomer, ledger):
    for n, study in enumerate("ABC", 50):
        ledger.log("e", study=study, r=0.3, n=n)

    def marked(**typed):
        newcomer.open("/effect?name=e")
        newcomer.follow("Mark as unselected")
        newcomer.press("Save", reason="our own studies", **typed)
        return [step.study for step in ledger.report("e").steps if step.unselected]

    assert marked(study="B") == []
    assert newcomer.page.invalid == {"unselected"}
    assert marked(study="B", unselected="yes") == ["B"]
    assert marked(unselected="yes") == ["A", "B", "C"]
    assert marked(study="A", unselected="no") == ["B", "C"]
