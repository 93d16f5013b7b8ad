def test_a_printed_table_computes_no_more_than_its_rows(made_tiny_study, isogloss):
    query = "SELECT if(id < 100000, id, raise_error('too far')) AS n FROM range(0, 200000, 1, 4)"
    shown = isogloss("sql", made_tiny_study, query)
    assert (shown.out.split()[2:], "first 1,000 rows" in shown.err) == (list(map(str, range(1000))), True)
    assert "too far" in isogloss("sql", made_tiny_study, query, "--format", "csv").err
