from fractions import Fraction

import openpyxl
import pandas
import pytest

from numeric import DataError, fit_file

CLEAN = "x,y\n1,0.75\n2,2.25\n3,4\n4,2.5\n5,5.5\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [["x", "y"], [1, 0.75], [2, 2.25], [3, 4], [4, 2.5], [5, 5.5]]
LABELLED = "n,x,y\na,1,0.75\nb,2,2.25\nc,3,4\nd,4,2.5\ne,5,5.5\n"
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
        LABELLED + "Total,15.1,14.9\n",
        LABELLED + "Total (n = 5),15,3\n",
        LABELLED + "SD,1.58,1.81\n",
        LABELLED + "Median,3,2.5\n",
        LABELLED + "Mean,3,3\nStd. Dev.,1.41,1.62\nMin,1,0.75\nMax,5,5.5\nN,5,5\nSkewness,0,0.2\n",
        LABELLED + "count,5,5\nmean,3,3\nstd,1.58,1.81\nmin,1,0.75\n25%,2,2.25\n50%,3,2.5\n75%,4,4\nmax,5,5.5\n",
        LABELLED + "Min,1,0.75\nQ1,1.5,1.5\nMedian,3,2.5\nQ3,4.5,4.75\nMax,5,5.5\n",
        LABELLED + "Min.,1,0.75\n1st Qu.,2,2.25\nMedian,3,2.5\nMean,3,3\n3rd Qu.,4,4\nMax.,5,5.5\n",
        "n,x,y\nQ1,1,0.75\nQ2,2,2.25\nQ3,3,4\nQ4,4,2.5\nTotal,10,9.5\nQ1,5,5.5\n",
        "n,x,y\nQ1,1,0.75\nQ2,2,2.25\nQ3,3,4\nTotal,6,7\nQ4,4,2.5\nQ5,5,5.5\n",
        "x,y,cut\n1,0.75,25%\n2,2.25,50%\n3,4,75%\n4,2.5,25%\n5,5.5,50%\n",
        "# " + CLEAN.replace(",", " "),
        LABELLED.replace("n,", "#,").replace(",", " "),
        LABELLED + "Sample average,3.0,3.0\n",
        LABELLED.replace("y\n", "y\nAll,15,15\n"),
        LABELLED.replace("e,", "Max,").replace("4,2.5\nMax,5,5.5", "5,5.5\nMax,4,2.5") + "Total,15,15\n",
        LABELLED.replace("b,", "Total,").replace("e,", "Mean Girls,"),
        "n,x,y\nAL,1,0.75\nOH,2,2.25\nRI,3,4\nSC,4,2.5\nSD,5,5.5\n",
        "n,x,y\nraw,1,0.75\nraw,2,2.25\nmean,3,4\nmean,4,2.5\nmean,5,5.5\n",
        "y on x\n" + LABELLED.replace(",", " "),
        "Data,y,x\n\n" + LABELLED,
        "x, y\n" + EUROPEAN,
        CLEAN + "y on x\n",
        '"x" "y"\n"1" 1 0.75\n"2" 2 2.25\n"3" 3 4\n"4" 4 2.5\n"5" 5 5.5\n"6" NA 1\n',
        '"x","y"\n"1",1,0.75\n"2",2,2.25\n"3",3,4\n"4",4,2.5\n"5",5,5.5\n',
        LABELLED[2:].replace(",", "\t"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, content):
    fit = read(content)
    assert (fit.n, fit.exact.slope) == (5, SLOPE)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *[("Größe", "cp1252"), ("Größe", "mac-roman"), ("Größe", "cp850"), ("staż", "cp1250"), ("yaş", "cp1254")],
        *[("Рост", "cp1251"), ("ύψος", "cp1253"), ("身長", "shift_jis"), ("身高", "gbk")],
        *[("身高", "big5"), ("신장", "cp949")],
    ],
)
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
        (CLEAN[4:], "no row of column names was found; give the columns by number, from 1 to 2"),
        (CLEAN + "15.1,14.9\n", "row 7 is the sum"),
        (CLEAN + "15,15\n3,3\n", "row 7 is the sum"),
        (CLEAN + "3,3\n15,15\n", "row 8 is the sum"),
        (LABELLED + "Total,10,9.5\n", "row 7 is labelled 'Total'"),
        (LABELLED + "SD,1,1\n", "row 7 is labelled 'SD'"),
        ("x,y\n1,0,75\n2,2,25\n3,4,5\n", "row 2 .* has 3 cells"),
        ("y on x\nid x z\n1 1 2\n2 2 4\n3 3 5\n", "no column 'y'; the columns are 'id', 'x', 'z'"),
        ("", "no data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not a text table"),
        (b"PK\3\4 broken", "cannot be opened as a workbook"),
    ],
)
def test_a_doubtful_file_gets_a_message_with_the_cause(read, content, cause):
    with pytest.raises(DataError, match=f"data.csv: .*{cause}"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN[4:],
        EUROPEAN[4:],
        EUROPEAN[4:].replace(";", " "),
        EUROPEAN[4:].replace(";", "\t"),
        "Survey 2020\n" + CLEAN[4:].replace(",", "  "),
        CLEAN,
        EUROPEAN.replace("x;y", "Рост;Вес").encode("cp1251"),
    ],
)
def test_columns_go_by_number(read, content):
    fit = read(content, y="2", x="1")
    assert (fit.n, fit.exact.slope) == (5, SLOPE)


@pytest.mark.parametrize("content", [CLEAN, CLEAN[4:]])
def test_a_number_beyond_the_last_column_is_named(read, content):
    with pytest.raises(DataError, match="no column '3'"):
        read(content, y="3", x="1")


def test_a_first_row_that_holds_the_column_numbers_is_data(read):
    assert read("1 2\n2 4\n3 5\n4 9\n", y="2", x="1").exact.slope == Fraction("2.2")


@pytest.mark.parametrize(
    ("header", "x", "y"),
    [("id,1,2", "1", "2"), ("0,1,2", "1", "2"), ("n,2,3", "2", "3"), ("n,2019,2020", "2019", "2020")],
)
def test_numbers_that_a_header_has_are_names(read, header, x, y):
    fit = read(header + "\n" + "".join(f"7,{a},{b}\n" for a, b in ROWS[1:]), y=y, x=x)
    assert (fit.n, fit.exact.slope) == (5, SLOPE)


def test_every_subtotal_of_a_long_table_is_left_out(read):
    fit = read("n,x,y\n" + "".join(f"a,{k},1\nb,{k + 2},5\nSubtotal,{2 * k + 2},6\n" for k in range(300)))
    assert (fit.n, fit.notes[-1]) == (600, "So were 290 more such rows.")


def test_missing_values_are_counted(read):
    fit = read(CLEAN + "6,NA\n,1\n7,#N/A\n8,.\n")
    note = "Rows with no value for 'x' or 'y' are left out of any fit that needs it: 7, 8, 9, 10."
    assert (fit.dropped, fit.exact.slope, fit.notes) == (4, SLOPE, [note])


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


@pytest.mark.parametrize(("kind", "slope", "unit"), [("td", 2, "days"), ("tc", 2 / 86_400_000, "milliseconds")])
def test_a_stata_date_is_the_number_that_stata_stores(tmp_path, kind, slope, unit):
    pytest.importorskip("pyreadstat")
    frame = pandas.DataFrame({"x": pandas.to_datetime(["1960-01-02", "1960-01-03", "1960-01-05"]), "y": [3, 5, 9]})
    frame.to_stata(tmp_path / "data.dta", write_index=False, convert_dates={"x": kind})
    fit = fit_file(tmp_path / "data.dta", "y", "x")
    assert (fit.intercept, fit.slope) == (1, slope)
    assert f"counts {unit} from" in fit.notes[0]
