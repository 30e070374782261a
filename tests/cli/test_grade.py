"""`betahat grade`, from the files that a teacher has to those that they get."""

import csv
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from derivations.cli import main

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
# The slope is 0.975, the intercept 0.075, and R² is 0.7243.
PROBLEMS = """
format = 1
title = "Quiz"
[data]
summary = { n = 5, mean_x = 3, mean_y = 3, sxx = 10, sxy = 9.75, syy = 13.125 }
[[question]]
ask = "slope"
points = 3
[[question]]
ask = "intercept"
points = 3
[[question]]
prove = "slope-variance"
points = 4
"""
SEEDED = 'format = 1\nseed = 3\n[[question]]\nask = "slope"\npoints = 3\n'
PROOF = "Var(b1) = Var(sum k_i y_i)\n= sum k_i^2 Var(y_i)\n= sigma^2 sum k_i^2 = sigma^2/Sxx"
HEADER = ["student", "Q1 slope", "Q1 explanation", "Q2 intercept", "Q3 proof"]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_problem_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("set.toml").write_text(PROBLEMS)


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def save(*rows, encoding="utf-8", delimiter=","):
    with open("answers.csv", "w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def graded(*options, problems="set.toml", answers="answers.csv"):
    return json.loads(run("grade", problems, answers, "--format", "json", *options).stdout)


def answers_of(student):
    return {each["column"]: each for question in student["questions"] for each in question["answers"]}


def error_of(*options):
    return run("grade", "set.toml", "answers.csv", *options, status=2).stderr


def rows_of(name):
    with open(name, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_json_has_the_fixed_keys_and_prose_waits_for_the_teacher():
    save(HEADER, ["A", "0.975", "y rises with x", "0,075", PROOF])
    report = graded()
    [student] = report["students"]
    assert (student["student"], student["total"], student["pending"]) == ("A", 8, 2)
    assert [(each["number"], each["points"], each["out_of"]) for each in student["questions"]] == [
        (1, 2, 3),
        (2, 2, 3),
        (3, 4, 4),
    ]
    assert student["questions"][2]["feedback"] == "Every step is proved, and the steps lead to the result."
    assert [(each["column"], each["answer"]) for each in report["for_teacher"]] == [
        ("Q1 explanation", "y rises with x")
    ]


def test_a_common_mistake_is_named_and_what_follows_from_it_earns_its_marks():
    save(HEADER, ["A", "0.7429", "", "0.7713", ""], ["B", "0.7429", "", "0.5", ""])
    follows, does_not = map(answers_of, graded()["students"])
    assert follows["Q1 slope"]["feedback"] == "The answer is 0.975. Swapping x and y gives your number."
    assert (follows["Q1 slope"]["points"], follows["Q2 intercept"]["outcome"], follows["Q2 intercept"]["points"]) == (
        0,
        "follows",
        2,
    )
    assert (does_not["Q2 intercept"]["outcome"], does_not["Q2 intercept"]["points"]) == ("wrong", 0)


@pytest.mark.parametrize(
    ("typed", "outcome", "feedback"),
    [
        ("39/40", "right", "Right."),
        ("-0.975", "wrong", "The answer is 0.975. Your number has the wrong sign."),
        ("0.975%", "teacher", "It is right only without its percent sign."),
        ("0.9 or 0.975", "teacher", "It could not be read as one number."),
        ("-", "blank", "There is no answer."),
    ],
)
def test_what_a_number_is_told(typed, outcome, feedback):
    save(["student", "Q1 slope"], ["A", typed])
    slope = answers_of(graded()["students"][0])["Q1 slope"]
    assert (slope["outcome"], slope["feedback"]) == (outcome, feedback)


def test_a_number_that_is_rounded_too_far_is_told_so():
    save(["student", "Q2 intercept"], ["A", "0.1"])
    intercept = answers_of(graded()["students"][0])["Q2 intercept"]
    assert (intercept["points"], intercept["feedback"]) == (0, "The answer is 0.075. Your number is rounded too far.")


def test_a_mean_squared_error_follows_from_the_students_own_bias_and_variance():
    Path("set.toml").write_text("format = 1\n[[question]]\nestimator = '\\frac{\\sum x_i y_i}{\\sum x_i^2}'\n")
    save(["student", "Q1 bias", "Q1 variance", "Q1 mse"], ["A", "0", "sigma^2/sum x_i^2", "sigma^2/sum x_i^2"])
    marks = answers_of(graded()["students"][0])
    assert [marks[f"Q1 {name}"]["outcome"] for name in ("bias", "variance", "mse")] == ["wrong", "right", "follows"]


def test_the_keys_own_answers_earn_every_automatic_mark():
    homework = EXAMPLES / "homework.toml"
    run("key", homework, "--variants", 3, "--seed", 11, "-o", "key.html")
    report = graded("--variants", 3, "--seed", 11, problems=homework, answers="key.csv")
    assert [student["student"] for student in report["students"]] == ["Variant 1", "Variant 2", "Variant 3"]
    for student in report["students"]:
        assert {each["outcome"] for each in answers_of(student).values()} == {"right", "not-collected"}
        assert student["total"] + student["pending"] == pytest.approx(student["out_of"])
    wrong_seed = run("grade", homework, "key.csv", "--variants", 3, "--seed", 12)
    assert "are --seed and --students or --variants as for `betahat key`?" in wrong_seed.stderr


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ";"), ("utf-16", "\t"), ("cp1252", ",")])
def test_a_file_is_read_as_spreadsheets_save_it(encoding, delimiter):
    header = ["Timestamp", " Student ", "q1_slope", "Q2.intercept", "Q3  Proof", ""]
    rows = [
        ["Quiz 3"],
        [],
        header,
        ["", "Points Possible", "2", "2", "4"],
        ["9:00", "Zoë Müller", "0,975", "0,075", PROOF],
        [""] * 5,
    ]
    save(*rows, encoding=encoding, delimiter=delimiter)
    assert [(each["student"], each["total"]) for each in graded()["students"]] == [("Zoë Müller", 8)]


def test_students_are_matched_by_name_in_any_order_or_by_id():
    Path("set.toml").write_text(SEEDED)
    Path("roster.csv").write_text(
        'name,id\n"Núñez, Ana",007\n"Li, Wei",1001\n"Li, Wei",1002\n"Okoye, Ben",1003\n', "utf-8"
    )
    run("key", "set.toml", "--students", "roster.csv", "-o", "key.html")
    slopes = [row[4] for row in rows_of("key.csv")[1:]]
    save(
        ["student", "id", "Q1 slope"],
        ["1002", "", slopes[2]],
        ["ana nunez", "", slopes[0]],
        ["Wei Li", "1001.0", slopes[1]],
    )
    report = graded("--students", "roster.csv", "-o", "marks.csv")
    assert report["absent"] == ["Okoye, Ben"]
    assert rows_of("marks.csv") == [
        ["student", "id", "Q1", "total", "out of", "still to mark"],
        ["Li, Wei (1002)", "1002", "2", "2", "3", "1"],
        ["Núñez, Ana", "007", "2", "2", "3", "1"],
        ["Li, Wei (1001)", "1001", "2", "2", "3", "1"],
        ["Okoye, Ben", "1003", "", "", "3", ""],
    ]
    save(
        ["student", "id", "Q1 slope"],
        ["Wei Li", "", "1"],
        ["Ben Okoy", "", "1"],
        ["Ana Núñez", "1003", "1"],
        ["7", "", "1"],
        ["007", "", "2"],
    )
    assert error_of("--students", "roster.csv").splitlines() == [
        "error: answers.csv: row 2: 'Wei Li' could be 'Li, Wei (1001)' or 'Li, Wei (1002)'; give the ID",
        "answers.csv: row 3: 'Ben Okoy' is not on the roster; did you mean 'Okoye, Ben'?",
        "answers.csv: row 4: the name is 'Ana Núñez', but the ID is that of 'Okoye, Ben'",
        "answers.csv: row 6: 'Núñez, Ana' is also in row 5; keep one, or give namesakes an 'id'",
    ]


def test_students_may_share_a_numbered_variant():
    Path("set.toml").write_text(SEEDED)
    run("key", "set.toml", "--variants", 2, "-o", "key.html")
    slope = rows_of("key.csv")[2][3]
    save(["student", "variant", "Q1 slope"], ["A", "2", slope], ["B", "Variant 2", slope])
    assert [(each["student"], each["total"]) for each in graded("--variants", 2)["students"]] == [("A", 2), ("B", 2)]
    save(["student", "Q1 slope"], ["A", slope])
    assert "row 2: 'A' is not one of 'Variant 1' to 'Variant 2'" in error_of("--variants", 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b"PK\x03\x04\0\0", "it is not a text table; save it as CSV (UTF-8)"),
        (b"student,slope\nA,1\n", "no column is named as an answer of this problem set is, such as 'Q1 slope'"),
        (b"who,Q1 slope\nA,1\n", "there is no column named 'student'"),
        (b"student,Q1 slope\n", "there are no students below its header"),
        (b"student,Q1 slope,q1 slope\nA,1,2\n", "two columns are named 'Q1 slope'"),
        (b"student,Q1 slope\nA,0,975\n", "row 2 has more cells than the header"),
        (b"student,Q1 slope\n,0.975\n", "row 2 has answers but no student"),
        (b'student,Q1 slope\nA,"0.975\nB,1\n', "a quotation mark is unmatched"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(content, message):
    Path("answers.csv").write_bytes(content)
    assert f"error: answers.csv: {message}" in error_of("-o", "marks.csv")
    assert sorted(path.name for path in Path().iterdir()) == ["answers.csv", "set.toml"]


def test_a_total_is_no_student_and_a_control_character_spoils_nothing():
    Path("answers.csv").write_bytes(b"```csv\nstudent,Q1 slope\nA,0.975\0\nB,1\nTotal,1.975\n```\n")
    assert [(each["student"], each["total"]) for each in graded()["students"]] == [("A", 2), ("B", 0)]


def test_one_overlong_answer_does_not_stop_the_class():
    save(HEADER, ["A", "0.975", "", "", "x = " * 100_000], ["B", "", "", "", PROOF])
    first, second = graded()["students"]
    assert (answers_of(first)["Q3 proof"]["outcome"], first["total"], second["total"]) == ("teacher", 2, 4)


@pytest.mark.parametrize(
    ("pages", "escaped"), [("html", "&lt;script&gt;"), ("md", "&#60;script&#62;"), ("tex", "textbackslash")]
)
def test_a_students_text_stays_text(pages, escaped):
    hostile = "<script>alert(1)</script> \\input{x} \x1b[2J"
    save(HEADER, ["=1+1/../../x", hostile, hostile, "", f"{hostile} = \\foo"])
    printed = run("grade", "set.toml", "answers.csv", "-o", "out/marks.csv", "--pages", pages).stdout
    assert rows_of("out/marks.csv")[1][0] == "'=1+1/../../x"
    assert "\x1b" not in printed + run("grade", "set.toml", "answers.csv").stdout
    for name in (f"out/marks-feedback/marks-1-1-x.{pages}", f"out/marks-teacher.{pages}"):
        page = Path(name).read_text("utf-8")
        assert escaped in page
        assert "\x1b" not in page
        assert ("\\input{x}" if pages == "tex" else "<script>") not in page


def test_nothing_is_written_over_an_input_or_an_edited_page():
    save(HEADER, ["A", "0.975", "", "", ""])
    assert "this is an input" in error_of("-o", "answers.csv")
    run("grade", "set.toml", "answers.csv", "-o", "marks.csv")
    before, page = Path("marks.csv").read_bytes(), Path("marks-feedback/marks-a.html")
    page.write_text(page.read_text("utf-8") + "Well done.", "utf-8")
    save(HEADER, ["A", "0.975", "", "0.075", ""])
    assert "has been changed since" in error_of("-o", "marks.csv")
    assert Path("marks.csv").read_bytes() == before


def test_a_column_that_names_only_a_question_is_named_in_a_warning():
    save([*HEADER, "Q3"], ["A", "0.975", "", "0.075", "", PROOF])
    assert "the problem set asks for no 'Q3'" in run("grade", "set.toml", "answers.csv").stderr


def test_the_teachers_list_has_only_the_numbers_of_the_student_whose_answer_it_shows():
    Path("set.toml").write_text(SEEDED)
    run("key", "set.toml", "--variants", 2, "-o", "key.md")
    header, *rows = rows_of("key.csv")
    first, second = (row[header.index("Q1 slope")] for row in rows)
    assert first != second
    save(HEADER[:3], ["1", first, ""], ["2", "no idea", "It rises."])
    run("grade", "set.toml", "answers.csv", "--variants", 2, "-o", "marks.csv", "--pages", "txt")
    listed = Path("marks-teacher.txt").read_text(encoding="utf-8").replace("−", "-")
    assert re.findall(r"The key has (\S+),", listed) == [second]


@pytest.mark.parametrize(
    ("typed", "outcome"),
    [
        ("<p>slope = 0.975 with df = 3</p>", "right"),
        ("slope = 0.5 with df = 3", "wrong"),
        ("$975 per hour", "teacher"),
        ("975", "wrong"),
        ("b1 = 0.975 giving y = 3", "teacher"),
        ("|b1| = -0.975", "teacher"),
    ],
)
def test_an_answer_that_may_be_right_is_not_marked_wrong(typed, outcome):
    save(HEADER[:2], ["A", typed])
    assert answers_of(graded()["students"][0])["Q1 slope"]["outcome"] == outcome


def test_a_name_is_matched_without_its_strokes_and_ligatures():
    Path("set.toml").write_text(SEEDED)
    Path("class.txt").write_text("Łukasz Kowalski\nSøren Weiß\nÞóra Æsa Yıldız\n", encoding="utf-8")
    save(HEADER[:2], ["Kowalski, Lukasz", "1"], ["Soren Weiss", "1"], ["Thora Aesa Yildiz", "1"])
    assert graded("--students", "class.txt")["absent"] == []


def test_the_teacher_is_told_of_numbers_that_fit_another_paper():
    Path("set.toml").write_text(SEEDED + '[[question]]\nask = "sums"\n[[question]]\nask = "anova"\n')
    run("key", "set.toml", "--variants", 3, "-o", "key.md")
    header, first, second, _ = rows_of("key.csv")
    save(header, first, second, ["Variant 3", *first[1:]])
    warnings = run("grade", "set.toml", "answers.csv", "--variants", 3, "-o", "marks.csv").stderr
    assert re.findall("'(.*)' has .* right for the paper of '(.*)'", warnings) == [("Variant 3", "Variant 1")]
    assert "Numbers that fit another paper" in Path("marks-teacher.html").read_text(encoding="utf-8")


def test_the_teacher_sees_only_the_rubric_of_the_answer_to_be_marked():
    save(HEADER[:3], ["A", "0.975", "y rises with x"])
    run("grade", "set.toml", "answers.csv", "-o", "marks.csv", "--pages", "txt")
    assert re.findall(r"\d for .*", Path("marks-teacher.txt").read_text(encoding="utf-8")) == ["1 for its meaning"]
