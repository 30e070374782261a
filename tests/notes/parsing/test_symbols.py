"""Notation that only looks like a product or a power is read for what it is, or left opaque."""

from tests.notes.outcomes import cases, expect

UNPROVED = "conditional or not-checked"
# Each would hold, or be a slip, if it were read as a product or a power.
LOOKALIKES = {
    "a function at zero": (r"$$\rho(0) = 0$$", "not-checked"),
    "a potential outcome": ("$$Y(1) - Y(0) = Y$$", "not-checked"),
    "a function of a sum": ("$$g(x + y) = g(x) + g(y)$$", "not-checked"),
    "an inverse function": ("$$g^{-1}(x) g = x$$", "not-checked"),
    "a numbered label": ("$$x^{(1)} x^{(2)} = x^{(3)}$$", "not-checked"),
    "a capital as a label": ("$$P^X P^Y = P^{X + Y}$$", "not-checked"),
    "a ratio of differences": (r"$$\frac{\Delta y}{\Delta x} = \frac{y}{x}$$", "not-checked"),
    "a difference of a product": (r"$$\Delta(x y) = x \Delta y$$", "not-checked"),
    "a lag operator": ("$$(1 - L) y_t = y_t - y_{t-1}$$", "proved"),
    "a lagged series": (r"$$\sum y_{t-1} = \sum y_t$$", "not-checked"),
    "a row of blocks": (r"$$[X_1 \; X_2] = X_1 X_2$$", UNPROVED),
    "a mixed number": (r"$$2\frac{1}{2} = 1$$", "conditional or error or warning or not-checked"),
    "two capitals that may be one name": ("$$(PQ)^2 = PQ^2$$", "conditional or warning or not-checked"),
}
UNDERSTOOD = {
    "a product with a bracket": ("$$a(b + c) = ab + ac$$", "proved"),
    "a mixed number": (r"$$2\frac{1}{2} = 2.5$$", "proved"),
    "algebra round a call": ("$$(g(x) + 1)^2 = g(x)^2 + 2 g(x) + 1$$", "proved"),
    "algebra round a label": ("$$(x^{(1)} + x^{(2)}) - x^{(2)} = x^{(1)}$$", "proved"),
    "algebra round a difference": (r"$$2(\Delta y + \Delta x) = 2 \Delta y + 2 \Delta x$$", "proved"),
}


@cases(LOOKALIKES)
def test_it_is_not_taken_for_a_product_or_a_power(text, expected):
    expect(text, expected)


@cases(UNDERSTOOD)
def test_what_holds_whatever_it_stands_for_is_proved(text, expected):
    expect(text, expected)
