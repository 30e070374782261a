import pytest

from derivations import InputError
from derivations.claims import links, read
from derivations.keys.algebra import UnprovedError
from derivations.keys.build import build_papers
from derivations.keys.fields import ProofField
from derivations.keys.layout import answer_key, question_sheet
from derivations.keys.problem_set import ProblemSet, QuestionSpec
from derivations.output.documents import render
from derivations.prover import decide
from derivations.terms.printing import to_text

ENDPOINTS = r"\tilde{\beta} = \frac{y_n - y_1}{x_n - x_1}"
THROUGH_ORIGIN = r"\tilde{\beta}_1 = \frac{\sum x_i y_i}{\sum x_i^2}"
WEIGHTED = r"\tilde{\beta}_1 = \frac{\sum (z_i - \bar{z}) y_i}{\sum (z_i - \bar{z}) x_i}"


def paper_with(kind, subject, notation="default", **fields):
    (paper,) = build_papers(ProblemSet(questions=(QuestionSpec(kind, subject, **fields),), notation=notation))
    return paper


def points_by_column(paper):
    return {each.column: each.points for each in paper.fields}


@pytest.mark.parametrize(("estimator", "conclusion"), [(ENDPOINTS, "unbiased for β₁"), (WEIGHTED, "its mean is β₁")])
@pytest.mark.parametrize("asking", [{"text": "Show that it is unbiased."}, {"find": ("unbiased",)}])
def test_showing_that_an_estimator_is_unbiased_earns_nothing_for_its_variance(estimator, conclusion, asking):
    paper = paper_with("estimator", estimator, **asking)
    assert points_by_column(paper) == {"Q1 proof": 4}
    key = render(answer_key(paper))
    assert conclusion in key
    assert "Var(β̃" not in key
    assert "variance" not in key


@pytest.mark.parametrize(
    ("estimator", "text", "points"),
    [
        (THROUGH_ORIGIN, "Find its variance and its mean squared error.", {"Q1 variance": 2, "Q1 mse": 2}),
        (THROUGH_ORIGIN, "Show that it is unbiased only if the intercept is zero.", {"Q1 bias": 4}),
        (ENDPOINTS, "The errors have one variance. Show that its mean makes it unbiased.", {"Q1 proof": 4}),
        (ENDPOINTS, "Is it biased?", {"Q1 bias": 4}),
        (ENDPOINTS, "Study it.", {"Q1 expectation": 1, "Q1 bias": 1, "Q1 variance": 1, "Q1 mse": 1}),
    ],
)
def test_the_text_says_which_properties_are_marked(estimator, text, points):
    assert points_by_column(paper_with("estimator", estimator, text=text)) == points


def test_the_solution_for_a_variance_keeps_the_weights_and_leaves_out_the_bias():
    key = render(answer_key(paper_with("estimator", THROUGH_ORIGIN, find=("variance",))))
    assert "Σ wᵢ² =" in key
    assert "Define the weights" in key
    assert "bias" not in key


def test_a_biased_estimator_cannot_be_set_as_unbiased():
    with pytest.raises(UnprovedError, match="the estimator is biased"):
        paper_with("estimator", THROUGH_ORIGIN, text="Show that it is unbiased.")


def test_one_result_of_a_longer_derivation_is_marked_alone():
    (question,) = paper_with("prove", "slope").questions
    assert "β̂₀ = ȳ" not in "".join(str(item.text) for item in question.rubric)
    assert isinstance(question.fields[0], ProofField)


@pytest.mark.parametrize("notation", ["default", "wooldridge", "gujarati"])
@pytest.mark.parametrize("name", ["slope-variance", "gauss-markov", "sum-of-squares"])
def test_every_step_of_the_keys_typed_proof_is_read_back_and_proved(name, notation):
    (proof,) = paper_with("prove", name, notation).fields
    for line in proof.key_answer.splitlines():
        reading = read([line], (), proof.maths.setting)
        assert {decide(step, reading.setting).verdict for step in links(reading.terms[0])} == {"proved"}


def test_a_proof_lists_the_results_on_offer_unless_they_are_withheld():
    assert "Σ kᵢ² = 1/Sxx" in map(to_text, paper_with("prove", "slope-variance").fields[0].maths.lemmas)
    assert paper_with("prove", "slope-variance", lemmas=False).fields[0].maths.lemmas == ()


@pytest.mark.parametrize(
    ("asked", "in_terms_of", "typed", "fault"),
    [
        (r"Var(\hat\beta_1)", (), r"\sigma^2 / \sum (x_i - \bar x)^2", ""),
        (r"Var(\hat\beta_1)", (), r"\sigma^2 \sum k_i^2", "it uses kᵢ"),
        (r"Var(\hat\beta_1)", (), r"1 \cdot Var(\hat\beta_1)", "Var(β̂₁) is still to be worked out"),
        (r"\sum x_i (x_i - \bar x)", (), r"\sum (x_i - \bar x) x_i", "it is no simpler than what was asked"),
        (r"Var(\hat\beta_0)", (r"\sigma", r"\bar x", "S_{xx}"), r"\sigma^2 (1/n + \bar x^2 / S_{xx})", ""),
        (r"Var(\hat\beta_0)", (r"\sigma", r"\bar x", "S_{xx}"), r"\sigma^2 \sum x_i^2 / (n S_{xx})", "it uses xᵢ"),
    ],
)
def test_a_formula_must_be_in_the_form_asked_for(asked, in_terms_of, typed, fault):
    (formula,) = paper_with("claim", asked, in_terms_of=in_terms_of).fields
    assert formula.form.fault(read([typed], (), formula.maths.setting).terms[0]) == fault


def test_a_form_that_the_keys_own_answer_breaks_is_refused():
    with pytest.raises(InputError, match=r"question 1: in_terms_of: .* it uses Sxx"):
        paper_with("claim", r"Var(\hat\beta_1)", in_terms_of=(r"\sigma",))


def test_a_free_text_question_has_its_own_answer_and_rubric():
    paper = paper_with("answer", r"It biases $\hat\beta_1$.", text="What then?", rubric=("the bias", "its sign"))
    assert points_by_column(paper) == {"Q1 answer": 2}
    key = " ".join(render(answer_key(paper)).split())
    assert "What then? Solution. It biases β̂₁. Marking. 1 for the bias; 1 for its sign." in key


@pytest.mark.parametrize("notation", ["default", "wooldridge", "gujarati"])
def test_a_sheet_does_not_offer_one_of_its_own_claims_as_a_result(notation):
    assert "You may use" not in render(question_sheet(paper_with("prove", "sxy", notation)))
    assert "You may use" in render(question_sheet(paper_with("prove", "residual-sum", notation)))


def test_a_result_that_only_abbreviates_the_claim_is_not_on_offer():
    paper = paper_with("claim", r"E[\sum (x_i - \bar x)^2] = (n - 1) \sigma^2", model="iid")
    assert "E[Sxx] = (n − 1) σ²" not in map(to_text, paper.fields[0].maths.lemmas)
