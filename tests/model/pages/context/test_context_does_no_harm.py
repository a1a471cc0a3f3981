from benchmarks.reading.context import false_totals, planted


def test_no_total_is_found_in_tables_that_have_none():
    assert false_totals(25) == 0


def test_no_planted_outlier_is_changed_unflagged(page_reader):
    fates = list(planted(page_reader, each=8, columns=1))
    assert "changed unflagged" not in fates
    assert fates.count("kept and flagged") >= 4
