"""Proof and formula questions: a result of the catalogue, or the instructor's own claim or estimator."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.claims import read
from derivations.document import Block, Heading, Inline, Items, Paragraph, Strong, Text, inlines
from derivations.errors import InputError
from derivations.keys import estimators
from derivations.keys.estimators import EstimatorProperty
from derivations.keys.fields import FormulaField, ProofField, QuestionMaths, column_name
from derivations.keys.forms import form_in_terms_of, form_like
from derivations.keys.marks import MarkedField, QuestionDraft
from derivations.keys.phrases import separated
from derivations.keys.problem_set import QuestionSpec
from derivations.prover import wording
from derivations.steps import Derivation, catalogue, derive
from derivations.steps.chapters import ALIASES
from derivations.steps.derivation import ABOVE, Lemma
from derivations.steps.layout import DerivationLayout
from derivations.steps.layout.preamble import INTRODUCTIONS
from derivations.steps.questions.circularity import borrowed_result
from derivations.terms.notation import Notation
from derivations.terms.operators import MOMENTS, RELATIONS, Op
from derivations.terms.printing import to_latex, to_text
from derivations.terms.term import Term, num, rewrite

_POINTS = 4
_LINES_TO_LEAVE = 12
# A rubric names at most this many of a proof's steps.
_MOST_NAMED_STEPS = 3
# A derivation's own title could give the answer away, or name what is not asked.
_TITLES = {"claim": "A derivation", "estimator": "An estimator"}
_SIGNS = {"<=": r"\leq", ">=": r"\geq", "!=": r"\neq"}


class UnprovedError(InputError):
    """Raised when a homework question asks students to show something that is false, or that could not be proved.

    `verdict` is "refuted" or "undecided".
    """

    def __init__(self, message: str, verdict: str) -> None:
        super().__init__(message)
        self.verdict = verdict


def algebra_question(spec: QuestionSpec, number: int, notation: Notation) -> QuestionDraft:
    """Return question `number`, which asks for a proof or a formula, with its worked solution and rubric.

    `spec` names a result of the catalogue, or gives a claim or an estimator. Raises UnprovedError unless the answer is
    proved.
    """
    derivation = key_derivation(spec, notation)
    if spec.kind == "estimator":
        properties = estimators.asked_properties(spec, derivation)
        return _AlgebraQuestion(spec, number, estimators.showing_only(derivation, properties)).about(properties)
    question = _AlgebraQuestion(spec, number, derivation)
    if derivation.answer is not None and derivation.answer.op not in (*RELATIONS, Op.HAS_LAW):
        return question.to_find(derivation.statement.args[0], derivation.answer)
    if derivation.answer is not None and spec.subject in ALIASES:
        return question.to_show([derivation.answer])
    return question.to_show(derivation.statements)


def _offers_its_own_moment(derivation: Derivation) -> bool:
    """True if the sheet would offer the moment that it asks for, rescaled or renamed: E[Sxx] for E[Sxx/(n − 1)]."""
    if (offered := borrowed_result(derivation)) is None:
        return False
    return offered.statement.args[0].op in MOMENTS and not is_claim_of(derivation, offered.statement)


def key_derivation(spec: QuestionSpec, notation: Notation) -> Derivation:
    """Return the proved derivation that is the answer key's solution to a proof or formula question.

    `spec` names a result of the catalogue, or gives a claim or an estimator; `notation` is the course's. Raises
    UnprovedError if the claim is false or could not be derived, and InputError if it cannot be read.
    """
    if spec.kind == "prove":
        # An unknown name must not be read as a formula.
        catalogue.entry(spec.subject)
    if spec.kind == "estimator":
        derivation = derive(
            None, spec.given, spec.model, notation, estimator=spec.subject, target=spec.target, large_samples=False
        )
    else:
        derivation = derive(spec.subject, spec.given, spec.model, notation, self_contained=False)
        begs_the_question = not derivation.name and _cites_its_claim(derivation)
        if begs_the_question or (spec.lemmas and _offers_its_own_moment(derivation)):
            derivation = derive(spec.subject, spec.given, spec.model, notation)
    claim = to_text(derivation.statement)
    if derivation.verdict == "refuted":
        cause = wording.counterexample(derivation.counterexample) if derivation.counterexample else derivation.reason
        raise UnprovedError(f"{claim} is false\n  {cause}", "refuted")
    if derivation.verdict != "proved":
        raise UnprovedError(f"{claim} could not be derived: {derivation.reason}", "undecided")
    return derivation


def _cited(derivation: Derivation) -> list[Lemma]:
    return [part for part in derivation.parts() if isinstance(part, Lemma) and part.source != ABOVE]


def _cites_its_claim(derivation: Derivation) -> bool:
    """True if an earlier result that the derivation cites is one of the statements that it is to prove."""
    return any(is_claim_of(derivation, lemma.statement) for lemma in _cited(derivation))


def is_claim_of(derivation: Derivation, relation: Term) -> bool:
    """True if the relation is one of the statements that the derivation proves.

    Abbreviations such as Sxy are written out before the two are compared.
    """
    setting, notation = derivation.setting, derivation.notation

    def written_out(part: Term) -> Term:
        if part.op == Op.NEG and part.args[0].op == Op.NUM:
            return num(-part.args[0].data)  # The −1 of n − 1 may be stored in either way.
        meaning = setting.definitions.get(part.data) if part.op == Op.SYM else None
        # A symbol for a sum or for a deviation only abbreviates. To put in any other definition is a step of a proof.
        is_abbreviation = meaning and (meaning.body.op == Op.SUM or notation.written(meaning.body) is meaning.head)
        return rewrite(meaning.at(part.args), written_out) if meaning and is_abbreviation else part

    return rewrite(relation, written_out) in [rewrite(claim, written_out) for claim in derivation.statements]


def _listed(terms: Sequence[Term]) -> list[Inline]:
    return separated([[term] for term in terms], ", ", " and ")


def _typed_proof(derivation: Derivation) -> str:
    """The derivation's steps in LaTeX, with one chain of relations on each line."""
    lines: list[str] = []
    for passage in derivation.passages:
        previous = None
        for step in passage.steps:
            if step.follows or step.left is not previous:
                lines.append(to_latex(step.left))
            lines[-1] += f" {_SIGNS.get(step.sign, step.sign)} {to_latex(step.right)}"
            previous = step.right
    return "\n".join(lines)


class _AlgebraQuestion:
    """Writes one question from its proved derivation."""

    def __init__(self, spec: QuestionSpec, number: int, derivation: Derivation) -> None:
        self._spec, self._number, self._derivation = spec, number, derivation
        self._layout = DerivationLayout(handout=True)
        self._setup = self._layout.setup(derivation)
        self._solution = list(self._layout.working(derivation))
        lemmas = tuple(dict.fromkeys(derivation.notation.written(lemma.statement) for lemma in _cited(derivation)))
        self._withholds_lemmas = bool(lemmas) and (not spec.lemmas or _cites_its_claim(derivation))
        if self._withholds_lemmas:
            self._move_lemmas_to_solution()
        model = catalogue.MODEL_OF[derivation.name] if derivation.name and spec.model == "simple" else spec.model
        offered = () if self._withholds_lemmas else lemmas
        self._maths = QuestionMaths(
            model,
            spec.given,
            derivation.notation,
            derivation.setting,
            offered,
            derivation,
            withholds_lemmas=not spec.lemmas,
            lists_symbols=bool(spec.in_terms_of),
        )
        self._allowed = read(spec.in_terms_of, (), derivation.setting).terms if spec.in_terms_of else []

    def to_show(self, claims: Sequence[Term]) -> QuestionDraft:
        """Return the question "Show that ...", which asks for a proof of these claims."""
        if self._allowed:
            raise InputError("in_terms_of goes with an expression to find, and this is a relation to show")
        return self._draft(["Show that ", *_listed(claims), "."], [self._proof(claims)])

    def to_find(self, asked: Term, answer: Term) -> QuestionDraft:
        """Return the question "Find ...", which asks for a formula for `asked`. `answer` is the key's formula."""
        criteria: list[Text] = ["the working, which a right answer also earns", ["the answer ", answer]]
        return self._draft(["Find ", asked, "."], [self._formula("formula", asked, answer, criteria)])

    def about(self, properties: Sequence[EstimatorProperty]) -> QuestionDraft:
        """Return the question that asks for these properties of an estimator."""
        target = estimators.target_of(self._derivation)
        estimator = self._estimator_in_words()
        prompt: list[Inline] = []
        marked = []
        if properties[0].name == "unbiased":
            unbiased, *properties = properties
            if not estimators.is_unbiased(self._derivation):
                raise UnprovedError(f"the estimator is biased, so {to_text(unbiased.statement)} is false", "refuted")
            prompt += ["Show that ", *estimator, " is unbiased for ", unbiased.answer, "."]
            proof = self._proof([unbiased.statement])
            marked.append(replace(proof, criteria=[["showing ", unbiased.statement]]) if properties else proof)
        if properties:
            names = separated([[each.words] for each in properties], ", ", " and ")
            if prompt:
                prompt += [" Find its ", *names, "."]
            else:
                needs_target = target is not None and any(each.name in ("bias", "mse") for each in properties)
                purpose: list[Inline] = [", as an estimator of ", target] if target and needs_target else []
                prompt += ["Find the ", *names, " of ", *estimator, *purpose, "."]
            marked += [self._formula(each.name, each.asked, each.answer, [[each.statement]]) for each in properties]
        return self._draft(prompt, marked)

    def _estimator_in_words(self) -> list[Inline]:
        """The words "the estimator" and its symbol, with its definition if the sheet has not given that."""
        opening = [part for part in self._derivation.passages[0].words if isinstance(part, Term)]
        return ["the estimator ", *opening[:1]]

    def _draft(self, prompt: list[Inline], marked: Sequence[MarkedField]) -> QuestionDraft:
        if self._allowed:
            prompt += [" Give your answer in terms of ", *_listed(self._allowed), "."]
        if self._derivation.conditions:
            prompt += [" Assume that ", *_listed(self._derivation.conditions), "."]
        title = _TITLES.get(self._spec.kind, self._derivation.title)
        model_end = 2 if _opens_with_model(self._setup) else 0
        background, setup = self._setup[:model_end], self._setup[model_end:]
        return QuestionDraft(title, _POINTS, prompt, self._solution, marked, background, setup, room=_LINES_TO_LEAVE)

    def _formula(self, name: str, asked: Term, answer: Term, criteria: Sequence[Text]) -> MarkedField:
        setting = self._derivation.setting
        form = form_in_terms_of(self._allowed, setting) if self._allowed else form_like(answer, asked, setting)
        if fault := form.fault(answer):
            raise InputError(f"in_terms_of: the answer is {to_text(answer)}, and {fault}; list that too")
        field = FormulaField(
            column=column_name(self._number, name),
            label=asked,
            asked=asked,
            answer=answer,
            key_answer=to_latex(answer),
            form=form,
            maths=self._maths,
        )
        return MarkedField(field, criteria)

    def _proof(self, claims: Sequence[Term]) -> MarkedField:
        column = column_name(self._number, "proof")
        criteria: list[Text] = [["reaching ", claim] for claim in claims] if claims[1:] else self._step_criteria()
        typed = "\n".join(map(_typed_proof, self._whole_proof()))
        field = ProofField(column=column, label="proof", claims=tuple(claims), key_answer=typed, maths=self._maths)
        return MarkedField(field, criteria)

    def _whole_proof(self) -> list[Derivation]:
        """The derivation, after those of any earlier results that the sheet withholds."""
        if not self._withholds_lemmas:
            return [self._derivation]
        earlier = catalogue.with_lemmas(self._derivation, self._derivation.notation)
        # The formulas for the estimates may be quoted all the same.
        return [*[each for each in earlier[:-1] if not any(step.follows for step in each.steps)], earlier[-1]]

    def _step_criteria(self) -> list[Text]:
        """The steps that earn points: first those that use an assumption, then those that use an earlier result."""
        if self._withholds_lemmas and self._derivation.name:
            return ["the earlier results that it needs", "the derivation from them"]
        citing = [step for step in self._derivation.steps if step.assumptions or step.lemmas]
        citing.sort(key=lambda step: not step.assumptions)
        reasons = list(dict.fromkeys(step.reason for step in citing))[:_MOST_NAMED_STEPS]
        named: list[Text] = [["the step “", *self._layout.words(reason), "”"] for reason in reasons]
        return [*named, "the rest of the algebra" if named else "the algebra"]

    def _move_lemmas_to_solution(self) -> None:
        """Take the earlier results off the sheet. A named result's key derives them, and any other's states them."""
        at = self._setup.index(Paragraph(INTRODUCTIONS["allowed"]))
        results = self._setup[at + 1]
        self._setup = [*self._setup[:at], *self._setup[at + 2 :]]
        if not self._derivation.name:
            self._solution[:0] = [Paragraph("A full answer also shows these results."), results]
            return
        whole = DerivationLayout().lay_out(catalogue.with_lemmas(self._derivation, self._derivation.notation))
        self._solution = [
            Heading(block.text, 3, block.anchor) if isinstance(block, Heading) else block
            for block in whole
            if not isinstance(block, Heading) or block.level > 1
        ]


def _opens_with_model(setup: Sequence[Block]) -> bool:
    """True if the first two blocks are "The model." and the list of its assumptions."""
    match setup:
        case [Paragraph(text), Items(), *_]:
            return isinstance(next(inlines(text)), Strong)
    return False
