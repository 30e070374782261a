from fractions import Fraction

import openpyxl
import pandas
import pytest

from numeric import DataError, fit_file

CLEAN = "x,y\n1,0.75\n2,2.25\n3,4\n4,2.5\n5,5.5\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [["x", "y"], [1, 0.75], [2, 2.25], [3, 4], [4, 2.5], [5, 5.5]]
SLOPE = Fraction(39, 40)


@pytest.fixture
def read(tmp_path):
    def fitted(content, y="y", x="x", **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return fit_file(path, y, x, **options)

    return fitted


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "   "),
        CLEAN.upper().replace(",", " , ").encode("utf-8-sig"),
        CLEAN.replace("\n", ",\n") + ",,\n\n",
        "Survey of 2020, wave 1\n\n" + CLEAN.replace("3,4\n", "3,4\n\n") + "Source: our own\n",
        CLEAN.replace("x,y\n", "x,y\n(cm),(kg)\n"),
        "sep=;\n" + EUROPEAN,
        'x,y\n1,"0,75"\n2,"2,25"\n3,4\n4,"2,5"\n5,"5,5"\n',
        "x,y\n1,$0.75\n2,$2.25\n3,$4\n4,$2.50\n5,$5.50\n",
        "x,y\n−4,7.5E-01\n(3),2.25\n-2,４\n-1,2.5\n0,5.5\n",
        "n,x,y\na,1,0.75\nb,2,2.25\nc,3,4\nd,4,2.5\naverage,5,5.5\n",
        "n,x,y\na,1,0.75\nb,2,2.25\nc,3,4\nd,4,2.5\ne,5,5.5\nTotal,15,15\nMean,3,3\n",
        "n,x,y\na,1,0.75\nb,2,2.25\nA total,3,3\nc,3,4\nd,4,2.5\ne,5,5.5\nB total,12,12\nGrand total,15,15\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, content):
    fit = read(content)
    assert (fit.n, fit.exact.slope) == (5, SLOPE)


@pytest.mark.parametrize(("name", "encoding"), [("Größe", "cp1252"), ("身長", "shift_jis")])
def test_names_are_found_in_other_encodings(read, name, encoding):
    assert read(EUROPEAN.replace("x", name).encode(encoding), x=name).exact.slope == SLOPE


def test_a_name_that_is_not_found_in_a_guessed_encoding_says_so(read):
    with pytest.raises(DataError, match="save it as UTF-8"):
        read(EUROPEAN.replace("x", "Größe").encode("cp1252"), x="Höhe")


def test_thousands_are_read_when_the_file_shows_its_decimal_mark(read):
    assert read("x;y\n0,5;1.000\n1;2.000\n1,5;3.000\n").slope == 2000
    assert read('x,y\n0.5,"1,000"\n1,"2,000"\n1.5,"3,000"\n').slope == 2000


@pytest.mark.parametrize(("mark", "slope"), [("point", 1), ("comma", 1000)])
def test_an_ambiguous_mark_is_asked_for_and_never_guessed(read, mark, slope):
    content = "x;y\n1;1.000\n2;2.000\n3;3.000\n"
    with pytest.raises(DataError, match=r"column 'y', row 2: '1\.000' may mean 1000 or"):
        read(content)
    assert read(content, decimal=mark).slope == slope


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace(".", ","), "row 2 .* has 3 cells, but the header has 2"),
        (CLEAN.replace("3,4", "3"), "row 4 .* has 1 cell"),
        (CLEAN.replace("3,4", "3,four"), "column 'y', row 4: 'four' is not a number"),
        (CLEAN.replace("3,4", "3,-"), "column 'y', row 4"),
        (CLEAN.replace("3,4", "3,4²"), "column 'y', row 4"),
        (CLEAN.replace("3,4", "3,1_0"), "column 'y', row 4"),
        (CLEAN.replace("3,4", "3,1e999999"), "column 'y', row 4: .* out of range"),
        (CLEAN.replace("3,4", "3,4%"), "row 4: '4%' is not in the same unit"),
        (CLEAN.replace("3,4", "3,$4").replace("5.5", "€5.5"), "row 6: '€5.5' is not in the same unit"),
        (CLEAN.replace("3,4", '3,"4'), "quotation mark"),
        (EUROPEAN.replace("2,5", "2.5"), "column 'y', row 5: .* decimal comma"),
        (CLEAN + CLEAN, "row 7: .* one table"),
        (CLEAN + "15,15\n", "row 7 is the sum"),
        (CLEAN.replace("x,y", "x,y,y"), "both named 'y'"),
        (CLEAN.replace("x,y", "x,yy"), "no column 'y'; the columns are 'x', 'yy'"),
        (CLEAN[4:], "no row of column names"),
        ("", "no data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not a text table"),
        (b"PK\3\4 broken", "cannot be opened as a workbook"),
    ],
)
def test_a_doubtful_file_gets_a_message_with_the_cause(read, content, cause):
    with pytest.raises(DataError, match=f"data.csv: .*{cause}"):
        read(content)


def test_missing_values_are_counted(read):
    fit = read(CLEAN + "6,NA\n,1\n7,#N/A\n8,.\n")
    assert (fit.dropped, fit.exact.slope, fit.notes) == (4, SLOPE, ["Rows with a missing value: 7, 8, 9, 10."])


def test_a_long_file_is_fitted_in_floats(read):
    fit = read(("x;y;n\n" + "".join(f"{k};{2 * k},5;a\n" for k in range(60_000)) + "1;;Zoë\n").encode("cp1252"))
    assert (fit.exact, fit.dropped, fit.slope, fit.intercept) == (None, 1, pytest.approx(2), pytest.approx(0.5))


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "data.xlsx")
    return tmp_path / "data.xlsx"


def test_a_table_is_found_anywhere_in_a_workbook(tmp_path):
    rows = [["A title"], [], *[[None, *row] for row in ROWS[:-1]], [], [None, "5", "5,5"]]
    with pytest.raises(DataError, match="column 'y', row 9"):
        fit_file(workbook(tmp_path, data=rows), "y", "x")
    rows[-1][-1] = " 5.5"
    assert fit_file(workbook(tmp_path, notes=[["Read me"]], data=rows), "y", "x").exact.slope == SLOPE


def test_two_sheets_with_the_columns_need_a_choice(tmp_path):
    path = workbook(tmp_path, old=ROWS[:-1], new=ROWS)
    with pytest.raises(DataError, match="'old' and 'new'"):
        fit_file(path, "y", "x")
    assert fit_file(path, "y", "x", sheet="new").exact.slope == SLOPE


def test_a_stored_number_has_no_thousands_separator(tmp_path):
    path = workbook(tmp_path, data=[["x", "y"], [1, 1.001], [2, 2.002], [3, 3.003]])
    assert fit_file(path, "y", "x", decimal="comma").slope == 1.001


def test_a_spreadsheet_error_is_not_a_missing_value(tmp_path):
    with pytest.raises(DataError, match="column 'y', row 7: '#DIV/0!'"):
        fit_file(workbook(tmp_path, data=[*ROWS, [6, "#DIV/0!"]]), "y", "x")


def test_stata_floats_are_the_decimals_that_were_typed(tmp_path):
    pytest.importorskip("pyreadstat")
    frame = pandas.DataFrame({"x": [1, 2, 3, 4], "y": pandas.array([0.1, 0.2, 0.3, None], "float32")})
    frame.to_stata(tmp_path / "data.dta", write_index=False)
    fit = fit_file(tmp_path / "data.dta", "y", "x")
    assert (fit.dropped, fit.exact.slope, fit.ss_residual) == (1, Fraction(1, 10), 0)
