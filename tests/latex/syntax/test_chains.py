"""A display falls into the chains that its reader sees."""

import pytest

from derivations.latex import split


def shown(tex):
    """Each chain as its joint, its words in angle brackets, and its sides and signs; ? marks a side that failed."""
    lines = []
    for chain in split(tex):
        sides = ["?" if side.error else " ".join(tex[side.start : side.end].split()) for side in chain.sides]
        parts = [sides[0], *[f"{sign.op} {side}" for sign, side in zip(chain.signs, sides[1:], strict=True)]]
        before, after = ([f"<{words.text}>" for words in each] for each in (chain.before, chain.after))
        lines.append(" ".join([f"{chain.joint}:", *before, *parts, *after]).strip())
    return " | ".join(lines)


@pytest.mark.parametrize(
    ("tex", "chains"),
    [
        (r"a &= b \\ &= c \\[2ex] &\le d \; .", "start: a = b = c <= d"),
        (r"a = b = \\ = c = \\ d", "start: a = b = c = d"),
        (r"= a =", "start:  = a ="),
        (r"\eqalign{a &\equiv b\cr c &:= d\cr}", "start: a ≡ b | row: c := d"),
        (r"\begin{split} a &=& b \\ &=& c \end{split} \tag{2}", "start: a = b = c"),
        (r"a &= b \\ &\quad + c \\ &= d", r"start: a = b \\ &\quad + c = d"),
        (r"a &= \left( b \right. \\ & \left. + c \right) d", r"start: a = \left( b \right. \\ & \left. + c \right) d"),
        (r"a &= b \\ -c &= d", "start: a = b | row: -c = d"),
        (r"a = b \\ \Rightarrow c = d \iff e = f", "start: a = b | implies: c = d | iff: e = f"),
        (r"a &= b \\ \Leftrightarrow \quad c &= d \\ &= e", "start: a = b | iff: c = d = e"),
        (r"a = b \quad\text{and}\quad c = d, \; e = f", "start: a = b | text: <and> c = d | comma: e = f"),
        (r"a = b \quad \text{donde} \quad c = d", "start: a = b | text: <donde> c = d"),
        (r"a = b^*, \qquad c = d^+ \\ e = f", "start: a = b^* | comma: c = d^+ | row: e = f"),
        (r"a &= b & -c = 0 \\ &= d &-& e", "start: a = b = d &-& e | gap: -c = 0"),
        ("a = 4,1 - 3 = 1,1, b = 2", "start: a = 4,1 - 3 = 1,1 | comma: b = 2"),
        (r"a = b \qquad c = d", "start: a = b | gap: c = d"),
        (r"a &= b & c &= d \\ &= e & &= f", "start: a = b = e | gap: c = d = f"),
        (r"a &= b && \text{by (1)} \\ &= c && (\text{linearity})", "start: a = b = c <by (1)> <(linearity)>"),
        (r"a &= b && \text{since } u = 0 \\ &= c", "start: a = b = c | text: <since> u = 0"),
        (r"a &= b \quad (u = 0) \\ &= c", "start: a = b = c | aside: u = 0"),
        (r"a = b \qquad (3)", "start: a = b <(3)>"),
        (r"a = b \quad (c + d)", r"start: a = b \quad (c + d)"),
        (r"a_i = 0, \quad i = 1, \ldots, n", r"start: a_i = 0 | comma: i = 1, \ldots, n"),
        (r"a_i = 0 \quad \forall i", "start: a_i = 0 | text: <for all> i"),
        (r"H_0: \beta = 0", r"colon: <H_0:> \beta = 0"),
        (r"E(Y \mid X = x) = \sum_{i=1}^n a", r"start: E(Y \mid X = x) = \sum_{i=1}^n a"),
        (r"\text{RSS} = \text{total variation}", r"start: \text{RSS} = \text{total variation}"),
        (r"a = b \\ \text{total variation} = c", r"start: a = b | row: \text{total variation} = c"),
        (r"\begin{cases} a = b \\ c = d \end{cases}", "start: a = b | row: c = d"),
        (r"\left\{ \begin{array}{l} a = b \\ c = d \end{array} \right.", "start: a = b | row: c = d"),
        (r"\boxed{a = b.}", "start: a = b"),
        (r"a &= b & [A2] \\ &= c && (A1, A3)", "start: a = b = c <[A2]> <(A1, A3)>"),
        (r"a &= b & A2 \\ &= c", "start: a = ? = c"),
        (r"p = \Chance{W = 1} = 0.5", "start: p = ? = 0.5"),
        (r"\Chance[t]{W}{Z > 2} = \Chance(Z < 1)", "start: ? = ?"),
        (r"\mathbb{P}(Z > 2) = P \left( Z < 1 \right)", r"start: \mathbb{P}(Z > 2) = P \left( Z < 1 \right)"),
        (r"F = x/a \ si \ 0 < x", "start: F = ? < x"),
        (r"F = x/a \quad if \ 0 < x", "start: F = x/a | text: <if> 0 < x"),
        (r"a \to_p b \sim c", "start: a →p b ~ c"),
    ],
)
def test_a_display_is_split_into_chains(tex, chains):
    assert shown(tex) == chains


@pytest.mark.parametrize(
    "bad", [r"\foo b", "(b", "b)", r"\frac{b}{", "b +", r"\begin{tabular} 1 & x > 0 \end{tabular}", r"b \\ & (c)"]
)
def test_an_error_loses_only_the_side_that_it_is_in(bad):
    assert shown(rf"a &= {bad} \\ &= (c) \\ &= d") == "start: a = ? = (c) = d"


def test_a_sign_keeps_its_place_and_its_label():
    tex = r"a \overset{\text{set}}{=} 0"
    [sign] = split(tex)[0].signs
    assert (tex[sign.start : sign.end], sign.label) == ("=", "set")
