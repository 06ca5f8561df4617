"""Results as Python shows them."""


def test_printing_a_result_gives_the_text_of_its_command(sample, run):
    assert f"{sample.meta('brain-image')}\n" == run("meta brain-image")
    assert f"{sample.report()}\n" == run("report")


def test_a_part_of_a_result_prints_its_fields(sample):
    assert str(sample.report("brain-image").pooled).startswith("PooledEstimate(metric='g'")


def test_an_export_with_no_file_does_not_claim_to_have_written_one(sample):
    assert str(sample.export("brain-image")) == "12 rows, not written to a file."
