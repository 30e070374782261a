"""The same facts are read in each language that has a word list. In any other, nothing is proved on a guess."""

from typing import NamedTuple

import pytest

from tests.notes.outcomes import expect, expect_last

FORMULAS = {
    "model": r"$y_i = \beta_0 + \beta_1 x_i + u_i$",
    "laws": r"$E[u_i] = 0$, $Var(u_i) = \sigma^2$",
    "deviation": r"$g_i = x_i - \bar x$",
    "total": r"$\sum g_i = 0$",
    "product": "$E[XY] = E[X] E[Y]$",
    "square": "$(a + b)^2 = a^2 + b^2$",
}
VARIANCE = "\n\n$$Var(\\hat\\beta_1) = \\sigma^2/S_{xx}$$"


class LanguageSample(NamedTuple):
    definition: str
    independence: str
    dependence: str
    denial: str
    model: str
    heteroskedasticity: str


LISTED = {
    "English": LanguageSample(
        "Let {deviation} be the deviation from the mean. Then we have {total}.",
        "If $X$ and $Y$ are independent, then we have {product}.",
        "We do not assume that $X$ and $Y$ are independent. Then we have {product}.",
        "It is not true that {square}, as is often thought.",
        "The model is {model}. Suppose that {laws}, and that the errors are independent.",
        "Now the errors of the model are heteroskedastic.",
    ),
    "Spanish": LanguageSample(
        "Sea {deviation} la desviación de la media. Entonces tenemos {total}.",
        "Si $X$ e $Y$ son independientes, entonces tenemos {product}.",
        "No suponemos que $X$ e $Y$ son independientes. Entonces tenemos {product}.",
        "No es cierto que {square}, como se suele pensar.",
        "El modelo es {model}. Supongamos que {laws}, y que los errores son independientes.",
        "Ahora los errores del modelo son heterocedásticos.",
    ),
    "French": LanguageSample(
        "Soit {deviation} l'écart à la moyenne. Alors nous avons {total}.",
        "Si $X$ et $Y$ sont indépendantes, alors nous avons {product}.",
        "Nous ne supposons pas que $X$ et $Y$ sont indépendantes. Alors nous avons {product}.",
        "Il est faux que {square}, comme on le croit souvent.",
        "Le modèle est {model}. Supposons que {laws}, et que les erreurs sont indépendantes.",
        "Les erreurs du modèle sont maintenant hétéroscédastiques.",
    ),
    "German": LanguageSample(
        "Sei {deviation} die Abweichung vom Mittelwert. Dann gilt {total}.",
        "Wenn $X$ und $Y$ unabhängig sind, dann gilt {product}.",
        "Wir nehmen nicht an, dass $X$ und $Y$ unabhängig sind. Dann gilt {product}.",
        "Es ist falsch, dass {square} ist, wie man oft meint.",
        "Das Modell ist {model}. Angenommen, {laws}, und die Fehler sind unabhängig.",
        "Die Fehler des Modells sind nun heteroskedastisch.",
    ),
    "Portuguese": LanguageSample(
        "Seja {deviation} o desvio em relação à média. Então temos {total}.",
        "Se $X$ e $Y$ são independentes, então temos {product}.",
        "Não supomos que $X$ e $Y$ são independentes. Então temos {product}.",
        "Não é verdade que {square}, como se costuma pensar.",
        "O modelo é {model}. Suponha que {laws}, e que os erros são independentes.",
        "Agora os erros do modelo são heterocedásticos.",
    ),
    "Italian": LanguageSample(
        "Sia {deviation} lo scarto dalla media. Allora abbiamo che {total}.",
        "Se $X$ e $Y$ sono indipendenti, allora abbiamo che {product}.",
        "Non supponiamo che $X$ e $Y$ siano indipendenti. Allora abbiamo che {product}.",
        "Non è vero che {square}, come spesso si crede.",
        "Il modello è {model}. Supponiamo che {laws}, e che gli errori sono indipendenti.",
        "Ora gli errori del modello sono eteroschedastici.",
    ),
    "Russian": LanguageSample(
        "Пусть {deviation} — это отклонение от среднего. Тогда получаем, что {total}.",
        "Если $X$ и $Y$ независимы, то {product}.",
        "Мы не предполагаем, что $X$ и $Y$ независимы. Тогда {product}.",
        "Неверно, что {square}, как это часто думают.",
        "Рассмотрим модель {model}. Предположим, что {laws} и что ошибки независимы.",
        "Теперь ошибки в модели гетероскедастичны.",
    ),
}
UNLISTED = {
    "Finnish": LanguageSample(
        "Olkoon {deviation} poikkeama keskiarvosta. Silloin pätee {total}.",
        "Jos $X$ ja $Y$ ovat riippumattomia, niin {product}.",
        "Emme oleta, että $X$ ja $Y$ ovat riippumattomia. Silloin {product}.",
        "Ei pidä paikkaansa, että {square}, vaikka niin usein luullaan.",
        "Malli on {model}. Oletetaan, että {laws} ja että virheet ovat riippumattomia.",
        "Nyt virheiden hajonta vaihtelee havainnosta toiseen.",
    ),
    "Polish": LanguageSample(
        "Niech {deviation} będzie odchyleniem od średniej. Wtedy mamy {total}.",
        "Jeśli $X$ oraz $Y$ są niezależne, wtedy {product}.",
        "Nie zakładamy, że $X$ oraz $Y$ są niezależne. Wtedy {product}.",
        "Nie jest prawdą, że {square}, jak się często sądzi.",
        "Rozważmy model {model}. Załóżmy, że {laws} oraz że błędy są niezależne.",
        "Teraz rozrzut błędów zmienia się między obserwacjami.",
    ),
    "Chinese": LanguageSample(
        "设 {deviation} 为与均值的离差。那么我们有 {total}。",
        "如果 $X$ 和 $Y$ 相互独立，那么 {product}。",
        "我们不假设 $X$ 和 $Y$ 相互独立。那么 {product}。",
        "人们常常以为 {square}，但这是错误的。",
        "考虑模型 {model}。假设 {laws}，并且误差相互独立。",
        "现在误差的方差不再相同。",
    ),
}
listed = pytest.mark.parametrize("prose", LISTED.values(), ids=LISTED)
unlisted = pytest.mark.parametrize("prose", UNLISTED.values(), ids=UNLISTED)


def written(*paragraphs):
    return "\n\n".join(paragraphs).format(**FORMULAS)


@listed
def test_a_definition_is_given(prose):
    expect(written(prose.definition), "given, proved")


@listed
def test_independence_is_stated(prose):
    expect(written(prose.independence), "proved")


@listed
def test_independence_that_is_not_assumed_is_a_guess(prose):
    expect(written(prose.dependence), "conditional")


@listed
def test_a_denied_formula_is_not_reported(prose):
    expect(written(prose.denial), "not-checked")


@listed
def test_the_assumptions_of_a_model_hold_until_they_are_put_in_doubt(prose):
    expect(written(prose.model) + VARIANCE, "given, given, given, proved")
    expect_last(written(prose.model, prose.heteroskedasticity) + VARIANCE, "conditional")


@unlisted
def test_unread_words_state_nothing(prose):
    expect(written(prose.independence), "conditional")
    expect(written(prose.dependence), "conditional")


@unlisted
def test_unread_words_may_have_given_up_an_assumption(prose):
    expect_last(written(prose.model, prose.heteroskedasticity) + VARIANCE, "conditional")
    one_law = r" $$E[\hat\beta_1] = \beta_1$$"
    expect_last(written(prose.model, prose.heteroskedasticity) + one_law, "conditional")


@unlisted
def test_unread_words_may_deny_a_formula(prose):
    expect(written(prose.denial), "warning or not-checked")


@unlisted
def test_algebra_is_checked_among_unread_words(prose):
    expect_last(written(prose.definition), "proved or conditional")
    chain = r"$$\sum (x_i - a)^2 = \sum (x_i^2 - 2 a x_i + a^2) = \sum x_i^2 + 2 a n \bar x + n a^2$$"
    expect(written(prose.heteroskedasticity, "") + chain, "proved, error")
