import math
from fractions import Fraction

import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

import derivations
import numeric
from derivations.document import Chain, Paragraph, Table, inlines
from derivations.keys.build import build_papers
from derivations.keys.layout import answer_key, question_sheet
from derivations.keys.line import tables
from derivations.keys.line.exercise import LineExercise
from derivations.keys.line.formulas import FORMULAS_GIVEN, QUANTITIES
from derivations.keys.line.questions import LineQuestions
from derivations.keys.line.topics import LINE_TOPICS
from derivations.keys.line.worked_line import work_line
from derivations.keys.marks import shares
from derivations.keys.problem_set import DataSource, ProblemSet, QuestionSpec
from derivations.output.documents.terminal import plain
from derivations.steps.catalogue import entry
from derivations.terms.notation import notation
from derivations.terms.operators import Op
from derivations.terms.term import Term, equal
from numeric.fitting.inference import critical_t
from numeric.fitting.summaries import fit_statistics

FIVE = [1, 2, 3, 4, 5], [0.75, 2.25, 4, 2.5, 5.5]
OPERATIONS = {"add": lambda *a: sum(a), "mul": lambda *a: math.prod(a), "neg": lambda a: -a, "div": lambda a, b: a / b}
OPERATIONS |= {"pow": pow, "sqrt": lambda a: Fraction(math.isqrt(int(a * 10**200)), 10**100), "named": lambda a: a}


def exercise(xs, ys, course="default"):
    return LineExercise(numeric.fit(xs, ys), notation(course), "x", "y")


def fields_of(xs, ys, *topics):
    """The answer fields of these questions, by column."""
    line = LineQuestions(exercise(xs, ys))
    drafts = [line.question(QuestionSpec("ask", topic), number) for number, topic in enumerate(topics, 1)]
    return {marked.field.column: marked.field for draft in drafts for marked in draft.marked}


@st.composite
def samples(draw):
    n = draw(st.sampled_from([3, 5, 7, 11, 30]))
    columns = []
    for _ in "xy":
        unit, shift = Fraction(10) ** draw(st.integers(-5, 3)), draw(st.sampled_from([0, 0, 1990]))
        columns.append([(shift + each) * unit for each in draw(st.lists(st.integers(-99, 99), min_size=n, max_size=n))])
    assume(all(len(set(column)) > 1 for column in columns))
    return columns


def by_hand(term):
    return term.data if term.op == Op.NUM else OPERATIONS[term.op](*map(by_hand, term.args))


def numerical_links(blocks):
    """Each (numbers, sign, result) that the blocks display."""

    def flat(term):
        return [*flat(term.args[0]), term.op, term.args[1]] if term.op in (Op.EQ, Op.APPROX) else [term]

    for block in blocks:
        rows = [line.right for line in block.lines] if isinstance(block, Chain) else []
        for row in rows + (list(inlines(block.text)) if isinstance(block, Paragraph) else []):
            parts = flat(row) if isinstance(row, Term) else []
            if len(parts) >= 3 and not parts[-3].names and not parts[-1].names:
                yield parts[-3:]


@settings(phases=[Phase.generate], max_examples=15)
@given(samples())
def test_every_line_and_column_adds_up_as_shown(sample):
    questions = LineQuestions(exercise(*sample))
    line = questions.line
    blocks = [
        tables.working_table(line.exercise, bodies, line.sheet.places)
        for bodies in (tables.DEVIATIONS, tables.RESIDUALS)
    ]
    for name, topic in LINE_TOPICS.items():
        if name != "output" and not questions.obstacle(topic):
            spec = QuestionSpec("ask", name, at=(str(float(sample[0][0] * 2)),) if name == "prediction" else None)
            blocks += questions.question(spec, 1).solution
    links = list(numerical_links(blocks))
    assert len(links) > 10
    for numbers, sign, result in links:
        mantissa, _, exponent = result.data.partition(r" \times 10^")
        unit = Fraction(10) ** (int(exponent.strip("{}") or 0) - len(mantissa.partition(".")[2]))
        assert abs(by_hand(numbers) - by_hand(result)) <= (0 if sign == "=" else unit / 2)
    for table in [block for block in blocks if isinstance(block, Table)]:
        for *cells, total in list(zip(*table.rows, *table.footer, strict=True))[1:]:
            assert sum(by_hand(cell) for cell in cells if cell) == by_hand(total)


@settings(phases=[Phase.generate], max_examples=30)
@given(samples(), st.integers(0, 1), st.sampled_from([round, math.trunc]))
def test_tolerances_cover_a_student_who_rounds_every_step(sample, extra, cut):
    line, (xs, ys), n = work_line(exercise(*sample)), sample, len(sample[0])
    each = line.sheet
    assume(each.value("sse") and not line.exercise.is_long)

    def r(value, kept=each.decimals + extra):
        scale = Fraction(10) ** max(kept, kept - 1 - math.floor(math.log10(abs(value)))) if value else 1
        return Fraction(cut(Fraction(value) * scale)) / scale

    mean_x, mean_y = r(sum(xs) / n), r(sum(ys) / n)
    dx, dy = [r(x - mean_x) for x in xs], [r(y - mean_y) for y in ys]
    sxx, sxy, syy = (r(sum(r(a * b) for a, b in zip(*pair, strict=True))) for pair in [(dx, dx), (dx, dy), (dy, dy)])
    slope, ssr = r(sxy / sxx), r(sxy**2 / sxx)
    mse = r(r(syy - ssr) / (n - 2))
    slope_se = r(math.sqrt(mse / sxx))
    found = {"mean_x": mean_x, "sxx": sxx, "sxy": sxy, "slope": slope, "intercept": r(mean_y - slope * mean_x)}
    found |= {"ssr": ssr, "r2": r(ssr / syy), "mse": mse, "slope_se": slope_se, "t": r(slope / slope_se)}
    found |= {"slope_high": r(slope + r(critical_t(n - 2, 0.95)) * slope_se), "f": r(ssr / mse)}
    assert abs(r(found["t"] ** 2) - Fraction(each.digits("f"))) <= each.tolerance("f")
    shortcuts = {"sxx": r(sum(r(x * x) for x in xs) - n * mean_x**2), "ssr": r(slope**2 * sxx)}
    shortcuts |= {"sxy": r(sum(r(x * y) for x, y in zip(xs, ys, strict=True)) - n * mean_x * mean_y)}
    shortcuts |= {"slope": r(shortcuts["sxy"] / shortcuts["sxx"]), "sse": max(0, r(syy - slope * sxy))}
    for name, value in [*found.items(), *shortcuts.items()]:
        assert abs(value - Fraction(each.digits(name))) <= each.tolerance(name), name
    assert each.tolerance("slope") <= abs(each.value("slope")) / 8 or not each.value("slope")


@settings(phases=[Phase.generate], max_examples=20)
@given(samples())
def test_the_catalogues_formulas_agree_with_the_fit(sample):
    line = work_line(exercise(*sample)).predicting(Fraction(7))
    each, fit, at = line.sheet, line.exercise.fit, line.exercise.fit.predict(7)
    expected = {"slope": fit.slope, "intercept": fit.intercept, "sse": fit.ss_residual, "r2": fit.r2}
    expected |= {"slope_se": fit.slope_se, "intercept_se": fit.intercept_se, "mean_se": at.se, "new_high": at.pi_high}
    assert {name: float(each.value(name)) for name in expected} == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_working_table_of_the_five_points():
    table = tables.working_table(exercise(*FIVE), tables.RESIDUALS, 4)
    assert [plain(cell) for cell in table.rows[3]] == ["4", "0.1", "0.250", "3.975", "−1.475", "2.175625"]
    assert [plain(cell) for cell in table.footer[0]] == ["Sum", "0.0", "0.975", "15.000", "0.000", "3.618750"]


def test_a_residual_has_the_sign_that_the_course_gives_it():
    assert plain(tables.working_table(exercise(*FIVE, "deviations"), tables.RESIDUALS, 4).rows[3][4]) == "1.475"


def test_long_data_gets_a_short_table():
    table = tables.working_table(exercise(range(500), [k * k % 17 for k in range(500)]), tables.DEVIATIONS, 4)
    assert [row[0] for row in table.rows[-2:]] == ["8", "9–500"]


def test_common_mistakes_give_the_numbers_that_a_student_would_get():
    fields = fields_of(*FIVE, "slope", "variance")
    assert {each.name: each.answers.value for each in fields["Q1 slope"].mistakes} == {
        "Swapping x and y": numeric.fit(*FIVE[::-1]).exact.slope,
        "Not centring the sums on the means": numeric.fit(*FIVE, intercept=False).exact.slope,
    }
    assert fields["Q2 error variance"].mistakes[0].answers.value == Fraction("3.61875") / 5


def test_a_mistake_that_changes_nothing_is_not_listed():
    assert [each.name for each in fields_of([-1, 0, 1], [1, 5, 3], "slope")["Q1 slope"].mistakes] == [
        "Swapping x and y"
    ]


def test_an_answer_is_recomputed_from_a_students_own_earlier_ones_by_each_route():
    fields = fields_of(*FIVE, "slope", "intercept", "anova")
    own = {"Q1 slope": Fraction(2), "Q2 intercept": Fraction(-3), "Q3 residual SS": Fraction(1)}
    assert fields["Q1 slope"].follow_through(own) == []
    assert [each.value for each in fields["Q2 intercept"].follow_through(own)] == [-3]
    assert {40, Fraction("19.5")} <= {each.value for each in fields["Q3 regression SS"].follow_through(own)}
    assert fields["Q3 total SS"].follow_through(own) == []


def test_an_earlier_answer_that_leads_to_no_value_is_not_followed():
    assert fields_of(*FIVE, "variance")["Q1 root MSE"].follow_through({"Q1 error variance": Fraction(-1)}) == []


@pytest.mark.parametrize(
    ("name", "route"), [(name, route) for name, each in QUANTITIES.items() for route in each.other_routes]
)
def test_each_other_route_is_proved(name, route):
    given = [*entry("f-equals-t-squared").given, *entry("r-squared").given]
    assert derivations.prove(equal(QUANTITIES[name].symbol, route), given).verdict == "proved"


@pytest.mark.parametrize("name", FORMULAS_GIVEN["n0"])
def test_each_formula_for_two_groups_is_proved(name):
    claim = equal(QUANTITIES[name].symbol, FORMULAS_GIVEN["n0"][name])
    assert derivations.prove(claim, entry("group-difference").given).verdict == "proved"


@pytest.mark.parametrize(
    "summary",
    [
        {"n0": 3, "n1": 4, "mean0": 1.5, "mean1": 4, "sse": 7},
        {"n": 7, "sum_x": 15, "sum_y": 16, "sum_xx": 55, "sum_xy": 54.75, "sum_yy": 68},
        {"n": 9, "mean_x": 3, "mean_y": 1, "sd_x": 2, "sd_y": 3, "r": -0.4},
        {"n": 9, "mean_x": 3, "mean_y": 1, "var_x": 2, "cov": 3, "var_y": 7},
        {"n": 9, "mean_x": 3, "mean_y": 1, "sxx": 2, "sxy": 3, "sse": 7},
    ],
)
def test_a_key_from_summary_statistics_agrees_with_the_fit(summary):
    (paper,) = build_papers(ProblemSet(DataSource(summary=summary)))
    fit = fit_statistics(summary, "x", "y", 0.95)
    fields = {each.column.partition(" ")[2]: each for each in paper.fields}
    found = [float(fields[name].value) for name in ("slope", "intercept", "intercept's SE", "R-squared", "F")]
    assert found == pytest.approx([fit.slope, fit.intercept, fit.intercept_se, fit.r2, fit.f])
    assert answer_key(paper).blocks != question_sheet(paper).blocks


@given(st.integers(0, 400), st.integers(1, 9))
def test_a_rubric_shares_out_exactly_the_points(tenths, items):
    assert sum(shares(Fraction(tenths, 10), items)) == Fraction(tenths, 10)
