"""A quiz as a QTI 1.2 package, in the form that Canvas itself exports (`lib/cc/qti`) and imports (`qti_exporter`)."""

import io
from collections.abc import Mapping, Sequence
from fractions import Fraction
from hashlib import sha256
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from derivations.document import Block, Items, Paragraph, Strong, Text, inlines, numeral
from derivations.keys import rounding
from derivations.keys.fields import AcceptedRange, NumberField
from derivations.keys.paper import Paper
from derivations.output.documents.terminal import plain
from derivations.output.quiz.items import QuizItem, QuizSlot, quiz_slots
from derivations.output.quiz.markup import QuizHtml, add_element, to_xml

_PICTURES = "images"
_RESPONSE = "response1"
# Canvas rounds what a student types to four decimals, which moves it by at most this much.
_ROUNDING_BY_CANVAS = Fraction(5, 100_000)


def to_canvas_package(papers: Sequence[Paper]) -> bytes:
    """Return the bytes of a QTI zip file that Canvas imports as one quiz.

    With several papers, each question is a group from which Canvas draws one variant for each student.
    """
    title = plain(papers[0].problems.title)
    # Canvas replaces a quiz that it has imported under the same identifier, so different quizzes must not share one.
    columns = [field.column for field in papers[0].fields]
    quiz_id = "betahat_" + sha256(repr((title, papers[0].problems.course, columns)).encode()).hexdigest()[:24]
    writer = _AssessmentWriter(quiz_id)
    assessment = writer.assessment(title, papers)
    pictures = {f"{_PICTURES}/{name}": picture for name, picture in writer.html.pictures.items()}
    quiz_file = f"{quiz_id}/{quiz_id}.xml"
    return _zipped(
        {"imsmanifest.xml": _manifest(quiz_id, quiz_file, list(pictures)), quiz_file: assessment, **pictures}
    )


class _AssessmentWriter:
    """Writes the quiz's own XML file. `html` gathers the pictures that it shows."""

    def __init__(self, quiz_id: str) -> None:
        self._quiz_id = quiz_id
        self.html = QuizHtml(_PICTURES)

    def assessment(self, title: str, papers: Sequence[Paper]) -> bytes:
        """Return the QTI XML of the quiz with this title, whose variants are these papers."""
        root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
        assessment = add_element(root, "assessment", ident=self._quiz_id, title=title)
        section = add_element(assessment, "section", ident="root_section")
        if papers[0].instructions:
            item = add_element(section, "item", ident=f"{self._quiz_id}_instructions", title="Instructions")
            _add_metadata(item, "text_only_question", Fraction(0))
            self._add_material(add_element(item, "presentation"), papers[0].instructions)
        # A numerical question in Canvas has one answer.
        for position, slot in enumerate(quiz_slots(papers, numbers_together=False), 1):
            slot_id = f"{self._quiz_id}_{position}"
            parent = _add_group(section, slot_id, slot) if len(slot.variants) > 1 else section
            for number, variant in enumerate(slot.variants, 1):
                self._add_item(parent, f"{slot_id}_{number}", variant, slot.points)
        return to_xml(root)

    def _add_item(self, parent: Element, item_id: str, variant: QuizItem, points: Fraction) -> None:
        number = next(iter(variant.numbers), None)
        item = add_element(parent, "item", ident=item_id, title=variant.name)
        _add_metadata(item, "numerical_question" if number else "essay_question", points)
        presentation = add_element(item, "presentation")
        label = [Paragraph([*inlines(number.label), ":"])] if number else []
        self._add_material(presentation, [*variant.wording, *label])
        response = add_element(presentation, "response_str", ident=_RESPONSE, rcardinality="Single")
        box = add_element(response, "render_fib", fibtype="Decimal" if number else "String")
        add_element(box, "response_label", ident="answer1")

        processing = add_element(item, "resprocessing")
        add_element(processing, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
        self._add_feedback(item, processing, "general_fb", [*variant.solution, *([] if number else variant.marking)])
        if number:
            for answers in number.accepted.intervals:
                _add_right_answer(processing, answers)
        # Canvas gives full marks for every range that is listed, so the mistakes go in the feedback for a wrong answer.
        if number and number.mistakes:
            self._add_feedback(item, processing, "general_incorrect_fb", _common_mistakes(number))

    def _add_feedback(self, item: Element, processing: Element, name: str, blocks: Sequence[Block]) -> None:
        condition = add_element(processing, "respcondition", **{"continue": "Yes"})
        add_element(condition, "conditionvar/other")
        add_element(condition, "displayfeedback", feedbacktype="Response", linkrefid=name)
        self._add_material(add_element(add_element(item, "itemfeedback", ident=name), "flow_mat"), blocks)

    def _add_material(self, parent: Element, blocks: Sequence[Block]) -> None:
        add_element(parent, "material/mattext", f"<div>{self.html.blocks(blocks)}</div>", texttype="text/html")


def _add_group(section: Element, group_id: str, slot: QuizSlot) -> Element:
    group = add_element(section, "section", ident=group_id, title=slot.name)
    selection = add_element(group, "selection_ordering/selection")
    add_element(selection, "selection_number", "1")
    add_element(selection, "selection_extension/points_per_item", rounding.as_typed(slot.points))
    return group


def _add_metadata(item: Element, question_type: str, points: Fraction) -> None:
    metadata = add_element(item, "itemmetadata/qtimetadata")
    for label, entry in {"question_type": question_type, "points_possible": rounding.as_typed(points)}.items():
        field = add_element(metadata, "qtimetadatafield")
        add_element(field, "fieldlabel", label)
        add_element(field, "fieldentry", entry)


def _add_right_answer(processing: Element, answers: AcceptedRange) -> None:
    value, margin = answers.value, answers.tolerance + _ROUNDING_BY_CANVAS
    condition = add_element(processing, "respcondition", **{"continue": "No"})
    either = add_element(condition, "conditionvar/or")
    add_element(either, "varequal", rounding.as_typed(value), respident=_RESPONSE)
    both = add_element(either, "and")
    add_element(both, "vargte", rounding.as_typed(value - margin), respident=_RESPONSE)
    add_element(both, "varlte", rounding.as_typed(value + margin), respident=_RESPONSE)
    add_element(condition, "setvar", "100", action="Set", varname="SCORE")


def _common_mistakes(number: NumberField) -> list[Block]:
    results: list[Text] = [
        [f"{each.name} gives ", numeral(rounding.as_typed(each.answers.value)), "."] for each in number.mistakes
    ]
    return [Paragraph(Strong("Common mistakes")), Items(results)]


def _manifest(quiz_id: str, quiz_file: str, pictures: Sequence[str]) -> bytes:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    manifest = Element("manifest", identifier=f"{quiz_id}_manifest", xmlns=namespace)
    metadata = add_element(manifest, "metadata")
    add_element(metadata, "schema", "IMS Content")
    add_element(metadata, "schemaversion", "1.1.3")
    add_element(manifest, "organizations")
    resources = add_element(manifest, "resources")
    add_element(add_element(resources, "resource", identifier=quiz_id, type="imsqti_xmlv1p2"), "file", href=quiz_file)
    for number, path in enumerate(pictures, 1):
        picture = add_element(
            resources, "resource", identifier=f"{quiz_id}_picture_{number}", type="webcontent", href=path
        )
        add_element(picture, "file", href=path)
    return to_xml(manifest)


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """Return a zip file with no dates in it, so that the same quiz gives the same bytes."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return content.getvalue()
