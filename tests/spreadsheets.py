"""A CSV table's text as spreadsheets and people save it again."""

import csv
import io
import re


def resaved(separator=",", row=list, header=list):
    def change(text):
        first, *rest = csv.reader(io.StringIO(text))
        saved = io.StringIO()
        csv.writer(saved, delimiter=separator).writerows(map(row, [header(first), *rest]))
        return saved.getvalue()

    return change


SPREADSHEET_FORMS = {
    "tabs": resaved("\t"),
    "semicolons and decimal commas": resaved(";", lambda row: [re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", x) for x in row]),
    "a title": lambda text: 'Our 24" survey, run 2\n\n' + text,
    "other order and case": resaved(row=lambda row: row[::-1], header=lambda row: [name.title() for name in row]),
    "a further column": resaved(row=lambda row: ["note", *row, ""]),
}
