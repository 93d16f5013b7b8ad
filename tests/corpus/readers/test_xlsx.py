from datetime import datetime

import openpyxl

from corpus.reading import CLEAN_CSV, posts_under, read_csv, refusal


def test_every_sheet_of_posts_reads_as_the_same_table_in_csv(tmp_path):
    book, path, noon = openpyxl.Workbook(), tmp_path / "a.xlsx", datetime(2016, 5, 13, 12)
    book.active.append(["About this export"])
    header = ["ID", "Author", "Date", "Country", "Text"]
    for rows in [
        [["A title"], [], header, ["a", "ann", noon, "US", "Well, NA"]],
        [header, [], ["b", "bob", noon, "GB", "null"]],
    ]:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    assert posts_under(path) == read_csv(tmp_path, CLEAN_CSV)
    assert "no column 'land'" in refusal(path, "groups.column=land")
    path.write_bytes(path.read_bytes()[:-50])
    assert "is damaged" in refusal(path)
