"""Saying in the pages that a study or an effect is unselected."""


def test_a_study_and_then_its_effect_are_marked(newcomer, ledger):
    for study in ("A", "B"):
        ledger.log("e", study=study, r=0.3, n=50)
    newcomer.open("/study/amend?name=A")
    newcomer.press("Save", unselected="yes", reason="our own")
    assert ledger.report("e").adjusted.exposed == 1
    [forest] = [each for each in newcomer.open("/effect?name=e").images if "/forest/" in each]
    assert "Open to selection" in newcomer.client.get(forest).text
    newcomer.open("/effect/describe?name=e")
    newcomer.press("Save", unselected="yes")
    assert ledger.report("e").adjusted.exposed == 0
