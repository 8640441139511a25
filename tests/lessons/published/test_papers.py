from radnest.lessons.published.papers import papers


def test_every_cell_of_the_data_files_is_in_its_paper(shared):
    sources = sorted((shared / "papers").glob("*.txt"))
    for source, paper in zip(sources, papers().values(), strict=True):
        text = "".join(source.read_text(encoding="utf-8").replace(r"$\pm$", "±").split())
        for table in paper.tables.values():
            for cells in table.itertuples(index=False, name=None):
                first = 1 if table.columns[0] == "Measure" else 0  # Its row names are printed twice.
                for part in (cells[first:8], cells[8:]):
                    assert "".join("".join(part).split()) in text


def test_headline_tables_keep_their_layout():
    tables = papers()["gamma-knife-consensus"].headline_tables()
    assert list(tables["Table 2. Performance on the test set"].iloc[1, :3]) == ["Radiomics", "0.833", "0.900"]
    assert papers()["grade-grid"].headline_tables() == {}
