"""Quizzes for Moodle and Canvas, read back by libxml2 and by pyslet, a QTI library."""

import base64
import io
import re
import zipfile
from fractions import Fraction

import pytest
from click.testing import CliRunner
from lxml import etree, html

from derivations.cli import main
from derivations.keys.build import build_papers
from derivations.keys.fields import NumberField
from derivations.keys.problem_file import read_problem_set
from derivations.keys.roster import students_of
from derivations.output.quiz.canvas import to_canvas_package
from derivations.output.quiz.moodle import to_moodle_xml

LABEL = r"<b>hours</b> \(x\) $$ {1:SHORTANSWER:=a} ~ ]]> @@PLUGINFILE@@"
PROBLEM_SET = f"""
format = 1
title = "Week 1/2"
seed = 7
instructions = "Work alone."
data = {{ x_label = '{LABEL}' }}
question = [
    {{ ask = "slope", points = 3 }},
    {{ ask = "anova", points = 1.5 }},
    {{ ask = "plot" }},
    {{ prove = "slope-unbiased", points = 4 }},
]
"""
QTI = {"q": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}
GAP = re.compile(r"\{(\d*):(\w+):(.*?)\}")


@pytest.fixture(scope="module")
def problem_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("quiz") / "set.toml"
    path.write_text(PROBLEM_SET, encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def papers(problem_file):
    return build_papers(read_problem_set(problem_file), students_of(3, None, print))


def numbers_of(paper, question):
    return [each for each in paper.questions[question].fields if isinstance(each, NumberField)]


def moodle_categories(papers):
    categories = {}
    for question in etree.fromstring(to_moodle_xml(papers)):
        if question.get("type") == "category":
            current = categories.setdefault(question.findtext("category/text"), [])
        else:
            current.append(question)
    return categories


def canvas_files(papers):
    with zipfile.ZipFile(io.BytesIO(to_canvas_package(papers))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def canvas_quiz(files):
    (path,) = etree.fromstring(files["imsmanifest.xml"]).xpath("//*[@type='imsqti_xmlv1p2']/*/@href")
    return files[path]


def test_moodle_gets_a_category_of_variants_for_each_part(papers):
    kinds = {name: [each.get("type") for each in found] for name, found in moodle_categories(papers).items()}
    assert list(kinds.values()) == [
        ["description"],
        ["numerical"] * 3,
        ["essay"] * 3,
        ["cloze"] * 3,
        ["essay"] * 3,
        ["essay"],
    ]
    assert list(kinds)[:2] == ["$course$/top/Week 1//2", "$course$/top/Week 1//2/1. Q1 slope (2 points)"]


def test_a_moodle_number_has_the_keys_answer_tolerance_mistakes_and_solution(papers):
    for paper, question in zip(papers, list(moodle_categories(papers).values())[1], strict=True):
        (slope,) = numbers_of(paper, 0)
        right, *wrong = question.findall("answer")
        assert right.get("fraction") == "100"
        assert Fraction(right.findtext("text")) == Fraction(slope.key_answer)
        assert Fraction(right.findtext("tolerance")) == slope.tolerance
        assert [each.get("fraction") for each in wrong] == ["0"] * len(slope.mistakes)
        assert "Swapping" in wrong[0].findtext("feedback/text")
        assert r"\hat{\beta}_1" in question.findtext("generalfeedback/text")


def test_a_moodle_question_with_several_numbers_has_one_gap_for_each(papers):
    for paper, question in zip(papers, list(moodle_categories(papers).values())[3], strict=True):
        gaps = GAP.findall(question.findtext("questiontext/text"))
        assert [kind for _, kind, _ in gaps] == ["NUMERICAL"] * 3
        for (weight, _, alternatives), number in zip(gaps, numbers_of(paper, 1), strict=True):
            value, tolerance = re.match(r"=([-\d.]+):([\d.]+)#", alternatives).groups()
            assert (weight, Fraction(value), Fraction(tolerance)) == (
                "1",
                Fraction(number.key_answer),
                number.tolerance,
            )
            assert alternatives.count("~") == len(number.mistakes)


def test_without_variants_each_number_is_a_moodle_question_with_its_own_points(problem_file):
    (paper,) = build_papers(read_problem_set(problem_file))
    (questions,) = moodle_categories([paper]).values()
    assert [Fraction(each.findtext("defaultgrade")) for each in questions[1:]] == [each.points for each in paper.fields]


def test_moodles_pictures_lie_beside_the_text_that_shows_them(papers):
    shown = 0
    for text in etree.fromstring(to_moodle_xml(papers)).xpath("//*[@format='html'][contains(text, '<img')]"):
        files = {f"@@PLUGINFILE@@/{each.get('name')}": base64.b64decode(each.text) for each in text.findall("file")}
        for source in html.fromstring(text.findtext("text")).xpath("//img/@src"):
            assert etree.fromstring(files[source]).tag.endswith("svg")
            shown += 1
    assert shown >= 6


def test_the_instructors_words_stay_text(papers):
    moodle = list(moodle_categories(papers).values())[1][0].findtext("questiontext/text")
    canvas = etree.fromstring(canvas_quiz(canvas_files(papers))).xpath("//q:mattext/text()", namespaces=QTI)[1]
    for markup in (moodle, canvas):
        page = html.fromstring(markup)
        assert LABEL in page.text_content()
        assert not page.xpath("//b")
        assert not any(active in markup for active in (r"\(x\)", "$$", "{1:SHORTANSWER", "@@PLUGINFILE@@"))


def test_canvas_draws_one_variant_of_each_part_for_its_points(papers):
    quiz = etree.fromstring(canvas_quiz(canvas_files(papers)))
    groups = quiz.xpath("//q:section[q:selection_ordering]", namespaces=QTI)
    with_data = [each for question in papers[0].questions[:3] for each in question.fields]
    assert [group.get("title") for group in groups] == [each.column for each in with_data]
    for group, field in zip(groups, with_data, strict=True):
        assert group.findtext(".//q:selection_number", namespaces=QTI) == "1"
        assert Fraction(group.findtext(".//q:points_per_item", namespaces=QTI)) == field.points
        assert len(group.findall("q:item", QTI)) == 3
    (proof,) = quiz.xpath("//q:item[@title='Q4 proof']", namespaces=QTI)
    assert proof.xpath(".//q:fieldentry/text()", namespaces=QTI) == ["essay_question", "4"]


def test_canvas_accepts_only_the_right_range_though_it_rounds_to_four_decimals(papers):
    quiz = etree.fromstring(canvas_quiz(canvas_files(papers)))
    for paper, item in zip(papers, quiz.xpath("//q:section[@title='Q1 slope']/q:item", namespaces=QTI), strict=True):
        (slope,) = numbers_of(paper, 0)
        (low,), (high,) = (item.xpath(f".//q:{end}/text()", namespaces=QTI) for end in ("vargte", "varlte"))
        margin = slope.tolerance + Fraction("0.00005")
        assert (Fraction(low), Fraction(high)) == (slope.accepted.value - margin, slope.accepted.value + margin)
        assert "Swapping" in item.findtext("q:itemfeedback[@ident='general_incorrect_fb']//q:mattext", namespaces=QTI)


def test_the_canvas_manifest_lists_every_picture(papers):
    files = canvas_files(papers)
    texts = etree.fromstring(canvas_quiz(files)).xpath("//q:mattext/text()", namespaces=QTI)
    shown = {source for text in texts for source in html.fromstring(text).xpath("//img/@src")}
    assert len(shown) == 6
    assert shown == set(etree.fromstring(files["imsmanifest.xml"]).xpath("//*[@type='webcontent']/@href"))
    assert shown < files.keys()


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
def test_a_qti_library_reads_the_canvas_quiz(papers):
    qti = pytest.importorskip("pyslet.qtiv1.xml")
    # pyslet reads QTI 1.2 by its DTD, which has no namespace.
    source = canvas_quiz(canvas_files(papers)).replace(f' xmlns="{QTI["q"]}"'.encode(), b"")
    document = qti.QTIDocument()
    document.read(src=source)
    (section,) = document.root.Assessment.SectionMixin
    instructions, slope, *_, proof = section.SectionItemMixin
    assert (instructions.title, slope.title, proof.title) == ("Instructions", "Q1 slope", "Q4 proof")
    assert [item.title for item in slope.SectionItemMixin] == [f"Q1 slope, variant {number}" for number in (1, 2, 3)]
    assert [each.ident for each in slope.SectionItemMixin[0].ItemFeedback] == ["general_fb", "general_incorrect_fb"]


@pytest.mark.parametrize("ending", [".xml", ".zip"])
def test_the_command_writes_the_same_bytes_each_time(problem_file, tmp_path, ending):
    outputs = [tmp_path / f"{name}{ending}" for name in ("first", "second")]
    for output in outputs:
        assert CliRunner().invoke(main, ["key", str(problem_file), "--variants", "2", "-o", str(output)]).exit_code == 0
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
    assert sorted(tmp_path.iterdir()) == outputs


def test_a_quiz_takes_no_roster(problem_file, tmp_path):
    (tmp_path / "class.txt").write_text("Ann\nBo\n")
    options = ["--students", str(tmp_path / "class.txt"), "-o", str(tmp_path / "quiz.xml")]
    result = CliRunner().invoke(main, ["key", str(problem_file), *options])
    assert result.exit_code == 2
    assert "use --variants" in result.output
