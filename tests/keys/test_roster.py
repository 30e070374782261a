import pytest
from openpyxl import Workbook

from derivations import InputError
from derivations.keys.roster import read_roster

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (501),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Li, Wei",1001,S01,wli1,A,9.00,90
"Li, Wei",1002,S02,wli2,A,,
"Okafor, Ngozi",1003,,nokafor,B,7.00,70
"Student, Test",1999,,4f0c2b,A and B,,
"""
MOODLE = """"First name","Last name","ID number",Institution,Department,"Email address","Course total (Real)"
Wei,Li,,,,wli1@example.edu,-
Wei,Li,,,,wli2@example.edu,-
Ngozi,Okafor,0077,,,nokafor@example.edu,7.00
"""


def names_in(path, *warn):
    return [student.name for student in read_roster(path, *warn)]


def students_in(tmp_path, text):
    (tmp_path / "class.csv").write_text(text)
    return read_roster(tmp_path / "class.csv")


def test_a_canvas_gradebook_gives_its_students_with_their_ids(tmp_path):
    assert [(each.name, each.ids) for each in students_in(tmp_path, CANVAS)] == [
        ("Li, Wei (1001)", ("1001", "S01", "wli1")),
        ("Li, Wei (1002)", ("1002", "S02", "wli2")),
        ("Okafor, Ngozi", ("1003", "nokafor")),
    ]


def test_a_moodle_gradebook_falls_back_on_the_email_address(tmp_path):
    assert [(each.name, each.id) for each in students_in(tmp_path, MOODLE)] == [
        ("Wei Li (wli1@example.edu)", "wli1@example.edu"),
        ("Wei Li (wli2@example.edu)", "wli2@example.edu"),
        ("Ngozi Okafor", "0077"),
    ]


def test_a_variant_follows_the_id_through_a_new_name_a_new_row_and_a_spreadsheet(tmp_path):
    before = students_in(tmp_path, "name,id\nAda Byron,007\nWei Li,8\n")
    after = students_in(tmp_path, "name,id\nWei Li,9\nWei Li,8\nAda Lovelace,7\n")
    assert [each.variant for each in before] == [after[2].variant, after[1].variant]
    assert len({each.variant for each in after}) == 3


def test_a_student_who_is_listed_twice_gets_one_paper(tmp_path):
    assert [each.name for each in students_in(tmp_path, "name,id,section\nAda,7,A\nAda,7,B\n")] == ["Ada"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("class.txt", "Doe, Zoë\r\n\r\nLi\r\n"),
        ("class.csv", '\ufeffName\n"Doe, Zoë"\nLi\n'),
        ("class.csv", 'Last Name,First Name,ID\nZoë,"Doe,",1\nLi,,2\n'),
        ("class.csv", "id;Name\n1;Doe, Zoë\n2;Li\n"),
    ],
)
def test_a_roster_is_a_list_or_a_column(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert names_in(tmp_path / name) == ["Doe, Zoë", "Li"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            'Student,ID,Quiz\n    Points Possible,,10\n"Li, A",11,\n"Wu, B",12,\n"Wu, B",13,\nAverage,,7\n',
            ["Li, A", "Wu, B (12)", "Wu, B (13)"],
        ),
        ("Class list\nFirst name;Last name;ID;Email\nA;Li;;a@u\nA;Li;;b@u\n", ["A Li (a@u)", "A Li (b@u)"]),
        ("Li\nWu\nLi\n", ["Li (1)", "Wu", "Li (2)"]),
    ],
)
def test_a_roster_gives_each_student_a_different_name(tmp_path, text, names):
    (tmp_path / "class.csv").write_text(text)
    assert names_in(tmp_path / "class.csv") == names


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Иванов Иван", "Петрова Анна"], "cp1251"),
        (["Łukasz Wójcik", "Michał Zieliński"], "cp1250"),
        (["王伟", "李娜", "张敏"], "gbk"),
        (["Γιώργος Παπαδόπουλος", "Μαρία Νικολάου"], "cp1253"),
        (["Jürgen Müller", "Jörg Weiß"], "cp1252"),
        (["Ivan Perić", "Zoë"], "utf-8"),
    ],
)
def test_a_roster_in_a_code_page_gives_the_same_names_and_no_warning(tmp_path, names, encoding):
    (tmp_path / "class.csv").write_text("name,id\n" + "".join(f"{name},1\n" for name in names), encoding)
    assert names_in(tmp_path / "class.csv", pytest.fail) == names


def test_a_moodle_workbook_in_another_language_is_read(tmp_path):
    book = Workbook()
    for row in [["Vorname", "Nachname", "ID-Nummer"], ["Jörg", "Weiß", 4711], [], ["Ada", "Li", 4712]]:
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    students = read_roster(tmp_path / "class.xlsx")
    assert [(each.name, each.id) for each in students] == [("Jörg Weiß", "4711"), ("Ada Li", "4712")]


@pytest.mark.parametrize(("one", "other"), [("007", "7"), ("ab1", "AB1"), ("7.0", "7")])
def test_two_ids_that_would_get_one_variant_are_an_error(tmp_path, one, other):
    with pytest.raises(InputError, match=rf"'Ada' \(ID {one}\) and 'Bo' \(ID {other}\) would get the same paper"):
        students_in(tmp_path, f"name,id\nAda,{one}\nBo,{other}\n")
