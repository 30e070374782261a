"""Bytes as text, and the width of text."""

import pytest

from numeric.data.text import decode
from numeric.data.width import display_width


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["año;y\n1;2\n", "x,y\n1,£5\n", "José Núñez\n", r"é $\sum x_i² ± ½$", "µg;°C\n1;2\n"])
def test_a_short_text_is_read_as_it_was_saved(text, encoding):
    decoded = decode(text.encode(encoding))
    assert (decoded.text, decoded.encoding) == (text, encoding)


@pytest.mark.parametrize(("word", "encoding"), [("Zoë", "cp1252"), ("Итого", "cp1251")])
def test_one_word_at_the_end_of_a_long_file_decides(word, encoding):
    text = "1,2\n" * 500_000 + f"{word}\n"
    assert decode(text.encode(encoding)).text == text


@pytest.mark.parametrize("words", ["Niccolò", "it’s", r"größ\emph{er}", r"ção\,", "«\xa0é\xa0»"])
def test_a_few_western_letters_are_not_taken_for_another_script(words):
    text = rf"We have {words} $\sum x_i = n \bar{{x}}$."
    assert decode(text.encode("cp1252")).text == text


def test_a_file_that_is_partly_utf8_is_in_doubt():
    assert decode("Zoë\n".encode() + "José\n".encode("cp1252")).is_doubtful


def test_a_mark_has_no_width_and_an_ideograph_has_two():
    assert [display_width(text) for text in ("ab", "β̂", "身長", "a\u200bb", "กิ")] == [2, 1, 4, 2, 1]
