"""What `derive` returns: a derivation that can be shown in a terminal or a notebook, or saved in any format."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derivations.document import Document, Paragraph, Strong, Text
from derivations.output.documents import format_of, render, write_document
from derivations.output.documents.print_style import in_print_style
from derivations.output.documents.terminal import plain
from derivations.output.files import write_file
from derivations.prover import wording
from derivations.steps import layout
from derivations.steps.derivation import Derivation
from derivations.steps.sympy_forms import in_sympy
from derivations.terms.operators import LAW_RELATIONS, RELATIONS, Op
from derivations.terms.printing import to_latex
from derivations.terms.term import Term, rewrite

if TYPE_CHECKING:
    from sympy import Basic, Expr


def _tex(term: Term, derivation: Derivation) -> str:
    return to_latex(derivation.notation.style.applied_to(term))


def _result(derivation: Derivation) -> str | None:
    """Return the derivation's answer in LaTeX.

    A name such as S_{12} means nothing outside the derivation that defines it, so it is written out.
    """

    def spelled(part: Term) -> Term:
        return part.args[0] if part.op == Op.NAMED and not re.fullmatch(r"S_\{[a-z]{2}\}", part.data) else part

    return _tex(rewrite(derivation.answer, spelled), derivation) if derivation.answer else None


def _in_symbols_of(formulas: Sequence[Basic], result: Basic) -> Basic:
    """Return the result with the formulas' own SymPy symbols in it. To `subs`, a positive c is not a plain c."""
    from sympy import IndexedBase, Symbol, default_sort_key

    typed = {atom for formula in formulas for atom in formula.atoms(Symbol, IndexedBase)}
    own = {(type(atom), atom.name): atom for atom in sorted(typed, key=default_sort_key)}
    changes = {atom: own.get((type(atom), atom.name), atom) for atom in result.atoms(Symbol, IndexedBase)}
    if result.is_Relational:
        # The symbols' assumptions could decide the relation, and leave only True.
        return result.func(*[side.xreplace(changes) for side in result.args], evaluate=False)
    return result.xreplace(changes)


@dataclass(frozen=True, repr=False)
class WorkedDerivation:
    """What `derive` returns: a step-by-step derivation that can be printed, saved, or have its result used in SymPy.

    `derivations` holds the one asked for last, after any lemmas that are shown with it.
    """

    derivations: Sequence[Derivation]
    detail: str = "full"
    blanks: bool = False
    # The SymPy formulas of the question, whose symbols the results use.
    asked: Sequence[Basic] = ()
    # Whether the model's assumptions and the lemmas are listed before the steps.
    preamble: bool = True

    @property
    def derivation(self) -> Derivation:
        """The `Derivation` that was asked for, without the lemmas that are shown before it."""
        return self.derivations[-1]

    @property
    def verdict(self) -> str:
        """One of "proved", "refuted" or "undecided"."""
        return self.derivation.verdict

    @property
    def result(self) -> str | None:
        """The closed form found, or the relation shown, as LaTeX that `prove` reads; None if there is no answer."""
        return _result(self.derivation)

    @property
    def expr(self) -> Basic | None:
        """The result as a SymPy expression or relation, in `derivations.symbols` and the question's own symbols.

        None unless it is proved.
        """
        return self._in_sympy(self.derivation.answer)

    def _in_sympy(self, term: Term | None) -> Basic | None:
        if term is None:
            return None
        return _in_symbols_of(self.asked, in_sympy(term, self.derivation.setting, bars=True))

    @property
    def steps(self) -> list[dict[str, Any]]:
        """A dict for each step: the whole relation as LaTeX in `tex`, its `reason`, `assumptions` and `lemmas`."""
        return self.as_json()["steps"]  # type: ignore[no-any-return]

    def document(self, names: bool = False) -> Document:
        """Return the derivation and its lemmas as a `Document`, ready to be rendered in any format.

        If the claim is not proved, the document gives the verdict and the counterexample or reason instead. With
        `names`, each lemma is shown with its name in the built-in catalogue, by which `derive` can be asked for it.
        """
        return in_print_style(self._laid_out(names), self.derivation.notation.style)

    def _laid_out(self, names: bool) -> Document:
        if self.verdict == "proved":
            return layout.document(self.derivations, self.detail, self.blanks, preamble=self.preamble, names=names)
        statement = self.derivation.statement
        is_an_objective = statement.op not in RELATIONS | LAW_RELATIONS
        label = "no optimum" if self.verdict == "refuted" and is_an_objective else self.verdict
        lines: list[Text] = [[Strong(f"{label}: "), statement], *self._why().values()]
        return Document(
            "", [*map(Paragraph, lines), *layout.DerivationLayout().definitions_and_givens(self.derivation)]
        )

    def _why(self) -> dict[str, str]:
        example, reason = self.derivation.counterexample, self.derivation.reason
        found = {"counterexample": example and wording.counterexample(example), "reason": reason}
        return {key: words for key, words in found.items() if words}

    def as_json(self) -> dict[str, Any]:
        """Return the derivation as the dict that `betahat derive --format json` prints.

        Its keys are "name", "verdict", "result", "statements", "conditions", "remarks" and "steps". It has
        "counterexample" and "reason" if there are any. If lemmas are shown, "derivations" has such a dict for each, and
        for this one last.
        """
        sheet = layout.DerivationLayout(self.detail, preamble=self.preamble)
        sheet.lay_out(self.derivations)
        each = [self._described(derivation, sheet) for derivation in self.derivations]
        return each[-1] | self._why() | ({"derivations": each} if len(each) > 1 else {})

    def _described(self, derivation: Derivation, sheet: layout.DerivationLayout) -> dict[str, Any]:
        shown = [step for passage in derivation.passages for step in sheet.steps(passage.steps)]
        return {
            "name": derivation.name or None,
            "verdict": derivation.verdict,
            "result": _result(derivation),
            "statements": [_tex(statement, derivation) for statement in derivation.statements],
            "conditions": [_tex(condition, derivation) for condition in derivation.conditions],
            "remarks": [
                plain(in_print_style(sheet.words_in(derivation, each), derivation.notation.style))
                for each in derivation.remarks
            ],
            "steps": [
                {
                    "tex": _tex(step.relation, derivation),
                    "reason": plain(in_print_style(sheet.words_in(derivation, step.reason), derivation.notation.style)),
                    "assumptions": [wording.assumption(fact) for fact in step.assumptions],
                    "lemmas": [lemma.source for lemma in step.lemmas if lemma.source],
                }
                for step in shown
            ],
        }

    def render(self, form: str = "text") -> str:
        """Return the derivation as "text", "latex", "fragment", "markdown", "html", "beamer", "revealjs" or "json"."""
        if form == "json":
            return json.dumps(self.as_json(), indent=2, ensure_ascii=False) + "\n"
        return render(self.document(names=form == "text"), form)

    def save(self, path: str | Path, form: str | None = None, inputs: Sequence[Path] = ()) -> None:
        """Write the derivation to a file, in the format `form` or else in the one that the file's ending names.

        An existing file is replaced. Raises InputError if it is one of the `inputs`, or cannot be written.
        """
        path = Path(path)
        form = form or format_of(path, {".json": "json"})
        if form == "json":
            write_file(path, self.render(form), inputs)
        else:
            write_document(self.document(), path, form, inputs)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return self.render().rstrip()

    def _repr_markdown_(self) -> str:
        document = self.document()
        title = [Paragraph(Strong(plain(document.title)))] if document.title else []
        return render(replace(document, title="", blocks=[*title, *document.blocks]), "markdown")


class WorkedEstimator(WorkedDerivation):
    """What `derive(estimator=...)` returns: a derivation that also has the estimator's mean, bias, variance and MSE.

    Each is a SymPy expression, or None if it could not be derived; the derivation's text then says why.
    """

    @property
    def expectation(self) -> Expr | None:
        """The estimator's expected value in SymPy, or None if it could not be derived."""
        return self._moment(self.derivation.moments.expectation)

    @property
    def bias(self) -> Expr | None:
        """The estimator's expected value less what it estimates, in SymPy, or None if it could not be derived."""
        return self._moment(self.derivation.moments.bias)

    @property
    def variance(self) -> Expr | None:
        """The estimator's variance in SymPy (for a vector, a matrix), or None if it could not be derived."""
        return self._moment(self.derivation.moments.variance)

    @property
    def mse(self) -> Expr | None:
        """The estimator's mean squared error in SymPy (for a vector, a matrix), or None if it could not be derived."""
        return self._moment(self.derivation.moments.mse)

    @property
    def limit(self) -> Expr | None:
        """The estimator's limit in probability under random sampling, in SymPy, or None if it could not be derived."""
        return self._moment(self.derivation.moments.limit)

    def _moment(self, term: Term | None) -> Expr | None:
        return self._in_sympy(term and self.derivation.notation.written(term))


@dataclass(frozen=True, repr=False)
class CatalogueListing(WorkedDerivation):
    """What `betahat derive --list` prints: the names and statements of the built-in results, without their steps."""

    def _laid_out(self, names: bool) -> Document:
        return layout.listing(self.derivations)

    def as_json(self) -> dict[str, Any]:
        """Return the name, title and statement of each result."""
        results = [
            {"name": each.name, "title": each.title, "result": _tex(each.statement, each)} for each in self.derivations
        ]
        return {"results": results}
