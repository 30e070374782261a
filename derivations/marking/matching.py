"""Finding the student, and so the paper, to which each row of answers belongs."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from derivations.errors import InputError
from derivations.keys.paper import Paper
from derivations.keys.roster import Student, plain_id
from derivations.marking.answer_file import AnswerFile, AnswerRow

_MOST_ERRORS_SHOWN = 10
# Unicode's name for a letter such as ł, ø or æ spells the plain letters. Those for ð and þ do not.
_LATIN_LETTER = re.compile(r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]{1,2})(?: WITH .*)?")
_ETH_AND_THORN = str.maketrans({"ð": "d", "þ": "th"})


@dataclass(frozen=True)
class Submission:
    """A row of answers, with the student who gave them and the paper that they answer."""

    row: AnswerRow
    student: Student
    paper: Paper


def _plain_letter(letter: str) -> str:
    latin = _LATIN_LETTER.fullmatch(unicodedata.name(letter, ""))
    return latin[1].lower() if latin else letter.translate(_ETH_AND_THORN)


def _name_key(name: str) -> str:
    """Return a name's words in alphabetical order, without case or accents, so that "Li, Wei" is "wei li"."""
    letters = [each for each in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(each)]
    return " ".join(sorted(re.findall(r"[^\W_]+", re.sub("['’]", "", "".join(map(_plain_letter, letters))))))


class _Roster:
    """The papers of a class, by each thing that can identify a student."""

    def __init__(self, papers: Sequence[Paper]) -> None:
        self._by_id: dict[str, list[Paper]] = defaultdict(list)
        self._by_name: dict[str, list[Paper]] = defaultdict(list)
        self._by_exact_name = {paper.student.name: paper for paper in papers if paper.student}
        for paper in papers:
            if student := paper.student:
                for each in set(map(plain_id, student.ids)):
                    self._by_id[each].append(paper)
                # A namesake's name ends with an ID in brackets, which the answers may or may not have.
                for key in {_name_key(student.name), _name_key(re.sub(r" \([^()]*\)$", "", student.name))}:
                    self._by_name[key].append(paper)

    def paper_of(self, row: AnswerRow) -> Paper:
        """Return the paper of the student whom the row names. Raises InputError unless that is just one student."""
        exact = self._by_exact_name.get(row.name)
        by_name = [exact] if exact else self._by_name.get(_name_key(row.name), [])
        by_id = [paper for cell in filter(None, (*row.ids, row.name)) for paper in self._by_id.get(plain_id(cell), [])]
        found = list({id(paper): paper for paper in by_id or by_name}.values())
        if by_id and by_name and not any(paper is found[0] for paper in by_name):
            raise InputError(f"the name is {row.name!r}, but the ID is that of {_name(found[0])!r}")
        who = repr((row.name or row.ids[0])[:80])
        if len(found) > 1:
            raise InputError(f"{who} could be {' or '.join(repr(_name(each)) for each in found[:4])}; give the ID")
        if not found:
            near = get_close_matches(_name_key(row.name[:80]), self._by_name, 1, cutoff=0.75)
            advice = f"; did you mean {_name(self._by_name[near[0]][0])!r}?" if near else ""
            raise InputError(f"{who} is not on the roster{advice}")
        return found[0]


def _name(paper: Paper) -> str:
    return paper.student.name if paper.student else ""


def _numbered_paper(row: AnswerRow, papers: Sequence[Paper]) -> Paper:
    number = re.fullmatch(r"(?:variant|v)?[ _-]*([0-9]{1,6})(?:\.0)?", (row.variant or row.name).casefold())
    if number is None or not 1 <= int(number[1]) <= len(papers):
        raise InputError(
            f"{(row.variant or row.name)[:80]!r} is not one of 'Variant 1' to 'Variant {len(papers)}'; "
            "give each student's number in a column named 'variant'"
        )
    return papers[int(number[1]) - 1]


def _submission(row: AnswerRow, papers: Sequence[Paper], roster: _Roster) -> Submission:
    first = papers[0].student
    if first and not first.is_numbered:
        paper = roster.paper_of(row)
        return Submission(row, paper.student or first, paper)
    paper = _numbered_paper(row, papers) if first else papers[0]
    if paper.student and not row.variant:
        return Submission(row, paper.student, paper)
    return Submission(row, Student(row.name or row.ids[0], f"row-{row.number}", row.ids), paper)


def _with_namesakes_apart(submissions: list[Submission]) -> list[Submission]:
    counts = Counter(each.student.name for each in submissions)
    return [
        replace(each, student=replace(each.student, name=f"{each.student.name} ({each.student.id})"))
        if counts[each.student.name] > 1
        else each
        for each in submissions
    ]


def match_rows(answers: AnswerFile, papers: Sequence[Paper]) -> list[Submission]:
    """Match each row of answers to its student and paper, by ID, name or variant number, and return them in order.

    Raises InputError, listing the rows that match no student, match several, or repeat a student.
    """
    roster, submissions, errors = _Roster(papers), [], []
    rows_seen: dict[tuple[str, str], int] = {}
    for row in answers.rows:
        try:
            found = _submission(row, papers, roster)
        except InputError as error:
            errors.append(f"{answers.path}: row {row.number}: {error}")
            continue
        earlier = rows_seen.setdefault((found.student.name, found.student.id), row.number)
        if earlier != row.number:
            cause = f"{found.student.name[:80]!r} is also in row {earlier}; keep one, or give namesakes an 'id'"
            errors.append(f"{answers.path}: row {row.number}: {cause}")
        submissions.append(found)
    if len(errors) > _MOST_ERRORS_SHOWN:
        errors[_MOST_ERRORS_SHOWN:] = [f"and {len(errors) - _MOST_ERRORS_SHOWN} more rows"]
    if errors:
        raise InputError("\n".join(errors))
    return _with_namesakes_apart(submissions)
