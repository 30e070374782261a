"""A quiz as Moodle XML, as read by Moodle's `question/format/xml/format.php`."""

import re
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from math import lcm
from xml.etree.ElementTree import Element

from derivations.document import Block, Paragraph, inlines
from derivations.keys import rounding
from derivations.keys.fields import AcceptedRange, NumberField, TextField
from derivations.keys.paper import Paper
from derivations.output.documents.terminal import plain
from derivations.output.quiz.items import QuizItem, quiz_slots
from derivations.output.quiz.markup import QuizHtml, add_element, inline_html, to_xml


def to_moodle_xml(papers: Sequence[Paper]) -> bytes:
    """Return the bytes of a Moodle XML file that has the questions of these homework papers, for a question bank.

    With several papers, each question gets a Moodle category of its own, which holds that question's variants. A quiz
    can then draw one at random from each category.
    """
    quiz = Element("quiz")
    title, has_variants = papers[0].problems.title, len(papers) > 1
    _add_category(quiz, [title])
    if papers[0].instructions:
        _add_question(quiz, "description", "Instructions", papers[0].instructions)
    slots = list(quiz_slots(papers, numbers_together=has_variants))
    for position, slot in enumerate(slots, 1):
        # Moodle sorts categories and questions by name.
        prefix = str(position).zfill(len(str(len(slots))))
        if has_variants:
            _add_category(quiz, [title, f"{prefix}. {slot.name_with_points}"])
        for item in slot.variants:
            _add_item(quiz, f"{prefix}. {item.name}", item, rounding.as_typed(slot.points))
    return to_xml(quiz)


def _add_category(quiz: Element, names: Sequence[str]) -> None:
    """Add the entry that puts the questions after it into this category. In a name, a slash is written twice."""
    path = "/".join(_name(name).strip(" /").replace("/", "//") or "Homework" for name in names)
    add_element(add_element(quiz, "question", type="category"), "category/text", f"$course$/top/{path}")


def _name(text: str) -> str:
    """Return a name without the angle brackets that Moodle would take for a tag."""
    return plain(text).replace("<", "‹").replace(">", "›")


def _add_item(quiz: Element, name: str, item: QuizItem, points: str) -> None:
    numbers = item.numbers
    if not numbers:
        question = _add_question(quiz, "essay", name, item.wording)
        is_free_text = isinstance(item.fields[0], TextField)
        # Plain text keeps typed LaTeX as it is, for `betahat grade`.
        add_element(question, "responseformat", "editorfilepicker" if is_free_text else "plain")
        _add_html(question, "graderinfo", [*item.solution, *item.marking])
    elif len(numbers) == 1:
        label = Paragraph([*inlines(numbers[0].label), ":"])
        question = _add_question(quiz, "numerical", name, [*item.wording, label])
        _add_answers(question, numbers[0])
    else:
        question = _add_question(quiz, "cloze", name, item.wording, _gaps(numbers))
    add_element(question, "defaultgrade", points)
    _add_html(question, "generalfeedback", item.solution)


def _add_question(quiz: Element, kind: str, name: str, wording: Sequence[Block], gaps: str = "") -> Element:
    question = add_element(quiz, "question", type=kind)
    add_element(question, "name/text", _name(name))
    _add_html(question, "questiontext", wording, gaps)
    return question


def _add_html(parent: Element, tag: str, blocks: Sequence[Block], more_html: str = "") -> None:
    """Add an element that holds the blocks as HTML, and the pictures that they show."""
    element, html = add_element(parent, tag, format="html"), QuizHtml("@@PLUGINFILE@@")
    add_element(element, "text", html.blocks(blocks) + more_html)
    for name, picture in html.pictures.items():
        add_element(element, "file", b64encode(picture).decode(), name=name, path="/", encoding="base64")


def _ranges(number: NumberField) -> list[tuple[AcceptedRange, str]]:
    """Return the right answers, then each common mistake's, with their feedback. Moodle takes the first that fits.

    Only the right answers have no feedback.
    """
    right = [(each, "") for each in number.accepted.intervals]
    return [*right, *[(each.answers, f"{each.name} gives this answer.") for each in number.mistakes]]


def _add_answers(question: Element, number: NumberField) -> None:
    for answers, feedback in _ranges(number):
        answer = add_element(question, "answer", fraction="0" if feedback else "100")
        add_element(answer, "text", rounding.as_typed(answers.value))
        add_element(answer, "tolerance", rounding.as_typed(answers.tolerance))
        _add_html(answer, "feedback", [Paragraph(feedback)] if feedback else [])


def _gaps(numbers: Sequence[NumberField]) -> str:
    """Return a labelled gap for each number, in the syntax of `question/type/multianswer`. Its weights are whole."""
    scale = lcm(*[number.points.denominator for number in numbers])
    gaps = []
    for number in numbers:
        alternatives = [
            ("" if feedback else "=")
            + f"{rounding.as_typed(answers.value)}:{rounding.as_typed(answers.tolerance)}#{_gap_feedback(feedback)}"
            for answers, feedback in _ranges(number)
        ]
        weight = max(number.points * scale, 1)
        gaps.append(f"\n<p>{inline_html(number.label)}: {{{weight}:NUMERICAL:{'~'.join(alternatives)}}}</p>")
    return "".join(gaps)


def _gap_feedback(words: str) -> str:
    """Return feedback for inside a gap. Moodle decodes its entities once, and a bare ~ or } would end it."""
    return re.sub(r"[~}{\\]", lambda sign: f"&#{ord(sign[0])};", escape(inline_html(words)))
