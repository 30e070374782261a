"""A moment of one slope of a multiple regression is taken through the residual of its regressor on the others."""

from derivations.steps.algebra.closed_forms import closed_form
from derivations.steps.builder import DerivationBuilder
from derivations.steps.derivation import Lemma, listed
from derivations.terms.operators import MOMENTS, Op
from derivations.terms.term import ONE, Term, add, equal, mean, node, total

# The results of the catalogue that are cited. They are derived there for the first of two regressors.
_SLOPE, _SQUARES = "partialling-out", "partial-residual-squares"


def _lone_slope(question: Term, builder: DerivationBuilder) -> tuple[Term, Term] | None:
    """Return the estimate and its definition, if the only one in the question's moments is a slope among several."""
    definitions = builder.setting.definitions
    names = {name for part in question.walk() if part.op in MOMENTS for name in part.args[0].names}
    names |= {name for part in question.walk() if part.op == Op.COV for name in part.args[1].names}
    fits = [definitions[name] for name in names & definitions.keys()]
    if len(fits) != 1 or fits[0].body.op != Op.COEF:
        return None
    weight, _, _, _, *regressors = fits[0].body.args
    is_plain = weight is ONE and regressors[0] is ONE and all(each.op == Op.SYM for each in regressors[1:])
    return (fits[0].head, fits[0].body) if is_plain and len(regressors) > 2 and fits[0].body.data else None


def _defined_residual(builder: DerivationBuilder, own: Term, others: list[Term]) -> Term:
    """Define the residual of one regressor on the others, which start with 1, and say what it is."""
    (at,), size = own.args, builder.setting.size

    def coefficient(position: int) -> Term:
        return node(Op.COEF, ONE, at, size, own, *others, data=position)

    if len(others) == 2:
        slope = closed_form(coefficient(1), builder.context) or coefficient(1)
        body = Term(Op.ADD, (own - mean(own, at, size), -(slope * (others[1] - mean(others[1], at, size)))))
    else:
        hats = [builder.define([rf"\hat{{\gamma}}_{{{k}}}"], coefficient(k)) for k in range(len(others))]
        body = add(own, *[-builder.context.multiplied(hat, other) for hat, other in zip(hats, others, strict=True)])
    head = builder.define([r"\hat{r}_{#}", r"\hat{v}_{#}"], body, at)
    builder.context.register(head)
    others_listed = listed([("a constant",), *[(each,) for each in others[1:]]])
    builder.introduce(
        head, ("Let ", equal(head, body), ", the residual from regressing ", own, " on ", *others_listed, ".")
    )
    return head


def _forms_of_squares(builder: DerivationBuilder, residual: Term, own: Term, question: Term) -> list[Term]:
    """Return the forms of Σ rᵢ² as S₁₁ (1 - R₁²), for each squared correlation in the question that makes it true."""
    (at,), size, context = own.args, builder.setting.size, builder.context
    squares = total(residual**2, at, size)
    spread = closed_form(total((own - mean(own, at, size)) ** 2, at, size), context) or ONE
    shares = [part for part in question.walk() if part.op == Op.POW and part.args[0].op == Op.SYM]
    forms = [spread * (1 - share) for share in shares if share.args[0].data in builder.setting.definitions]
    return [form for form in forms if context.holds(equal(squares, form))]


def partial_out(builder: DerivationBuilder, question: Term) -> None:
    """If the question's moments are of one slope of a multiple regression, let later steps cite it as Σ r y / Σ r².

    r is the residual of that slope's regressor on the others, and is defined in the builder's setting if need be.
    Nothing is done for any other question.
    """
    found = _lone_slope(question, builder)
    if found is None:
        return
    estimate, fit = found
    _, at, size, response, *others = fit.args
    own = others.pop(fit.data)
    known = [
        builder.context.residual(name)
        for name, each in builder.setting.definitions.items()
        if each.origin in ("given", "stated")
    ]
    heads = [each.head for each in known if each and each.response is own and set(each.regressors) == set(others)]
    residual = heads[0] if heads else _defined_residual(builder, own, others)
    squares = total(residual**2, at, size)
    builder.context.add(Lemma(_SLOPE, equal(estimate, total(residual * response, at, size) / squares)))
    for form in _forms_of_squares(builder, residual, own, question):
        builder.context.add(Lemma(_SQUARES, equal(squares, form)))
