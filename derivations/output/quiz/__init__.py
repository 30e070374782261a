"""A problem set as a quiz for a learning system: Moodle XML, or a QTI 1.2 package for Canvas."""

from collections.abc import Sequence
from pathlib import Path

from derivations.keys.paper import Paper
from derivations.output.companions import write_with_companions
from derivations.output.key import handout_files
from derivations.output.quiz.canvas import to_canvas_package
from derivations.output.quiz.moodle import to_moodle_xml

__all__ = ["QUIZ_ENDINGS", "is_quiz", "write_quiz"]

QUIZ_ENDINGS = {".xml": "Moodle", ".zip": "Canvas"}


def is_quiz(path: Path) -> bool:
    """True if the file's ending asks for a Moodle (.xml) or Canvas (.zip) quiz, and not for a document."""
    return path.suffix.lower() in QUIZ_ENDINGS


def write_quiz(papers: Sequence[Paper], path: Path, inputs: Sequence[Path]) -> list[str]:
    """Write the papers as the variants of one quiz, for Moodle (.xml) or Canvas (.zip), and never over an input.

    Any data files for the students go in the folder NAME-data beside it. Return lines that tell the user how to import
    it.
    """
    if QUIZ_ENDINGS[path.suffix.lower()] == "Canvas":
        quiz = to_canvas_package(papers)
        lines = [f"Canvas quiz: {path}", "import it under Settings, Import Course Content, QTI .zip file"]
    else:
        quiz = to_moodle_xml(papers)
        lines = [f"Moodle questions: {path}", "import it into the question bank as Moodle XML"]
        if len(papers) > 1:
            lines.append(
                "then add one random question from each category to a quiz, with the points in the category's name"
            )
    folder = path.parent / f"{path.stem}-data"
    data_files = handout_files(papers, folder)
    write_with_companions(path, {path: quiz, **data_files}, inputs)
    if data_files:
        lines.append(f"the questions name the data files in {folder}; upload those to the course")
    return lines
