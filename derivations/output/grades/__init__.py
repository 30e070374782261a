"""The marks of a class as files: a gradebook, a list for the teacher, and a page of feedback for each student."""

from collections.abc import Sequence
from pathlib import Path

from derivations.marking.marks import ClassMarks
from derivations.output.companions import write_with_companions
from derivations.output.grades.pages import feedback_page, teacher_list
from derivations.output.grades.tables import gradebook_rows
from derivations.output.key import file_names, rendered_files
from derivations.output.spreadsheets import spreadsheet


def write_grades(marks: ClassMarks, gradebook: Path, ending: str, inputs: Sequence[Path]) -> list[str]:
    """Write a class's CSV gradebook, each student's feedback, and the list of answers left for the teacher to mark.

    The pages go beside the gradebook, in the format of `ending`, such as ".html". All are written or none, and never
    over an input. Return lines that tell the user what was written.
    """
    folder = gradebook.with_name(f"{gradebook.stem}-feedback")
    for_teacher = gradebook.with_name(f"{gradebook.stem}-teacher{ending}")
    names = file_names([each.student for each in marks.students])
    pages = {
        folder / f"{gradebook.stem}-{name}{ending}": feedback_page(each)
        for name, each in zip(names, marks.students, strict=True)
    }
    files = rendered_files({for_teacher: teacher_list(marks), **pages})
    files[gradebook] = spreadsheet(gradebook_rows(marks), "utf-8-sig")
    warnings = write_with_companions(gradebook, files, inputs)
    if stale := sum(each not in files for each in folder.glob(f"*{ending}")):
        warnings.append(f"{stale} older pages in {folder} are not part of this marking")
    return [
        f"gradebook: {gradebook}",
        f"pages of feedback ({len(pages)}): {folder}",
        f"answers for you to mark ({len(marks.for_teacher)}): {for_teacher}",
        *[f"warning: {note}" for note in warnings],
    ]
