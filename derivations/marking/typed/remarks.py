"""What the words of a typed answer say about its formulas: where it cites a result, and how it ends."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

# Words that say that the student is stuck count only within so many characters of the end.
_LAST_WORDS = 100


def _any_of(phrases: str) -> re.Pattern[str]:
    """Return a pattern for any of some phrases, in either case. They are parted by commas, and start at a word."""
    return re.compile(rf"\b(?:{'|'.join(each.strip() for each in phrases.split(','))})", re.IGNORECASE)


# A number in brackets that is neither a factor nor the label of an equation.
_NUMBERED = re.compile(r"(?:(?<=[ {\[])|^)\((?:[1-9][0-9]?|[a-d]|i{1,3})\)(?![ \t]*[\w\\$]+[^\n]*=)|\\(?:tag|eqref)")
_CITATION = _any_of(
    r"""(?:by|from|using|uses?|and|with) \(?[1-9]\)?(?![0-9/]), Q ?[0-9], (?-i:G)[0-9], lemma, normal eq,
    first.order, FOC, orthogonal, cyclic,
    (?:result|question|part|exercise|problem|fact|property|equation|eq\.?)s? \(?[0-9a-d]\b,
    (?:given|earlier|previous|last) (?:result|fact|question|part), (?:sums?|adds?)(?: up)? to (?:zero|0|one|1)"""
)
_ASSUMPTION = _any_of(
    r"""(?-i:A|[SM]LR\.?|GM) ?[0-9], uncorrelated, indep, i\.?i\.?d, homos[ck]ed, zero.mean, no (?:cov|corr|cross),
    (?:constant|common|same|equal) variance, (?:mean|expectation)(?: is| of)? \$?(?:zero|0), (?:cross|covariance).terms,
    covariances"""
)
_VANISHING = _any_of(
    r"""(?:is|are|both|being|equals?|has mean|(?:has|have) expectation) (?:just |all |both |also )?\$?(?:zero|0)\b,
    vanish, drops?\b, disappear, dies, go(?:es)? away, kill"""
)
_SEVERAL = _any_of(r"both, all\b, each, every, terms, sums\b, (?:are|have)\b, two\b")
_WORKING = _any_of("linearity, substitut, expand, plug, divid, multiply, cancel, factor, split, summing, adding")
_NOT_NEGATIVE = _any_of("non-?negative, (?:never|not|cannot be|can't be) negative, (?:always|is|are) positive")
_AUTHORITY = _any_of(
    r"""(?:formula|cheat).sheet, textbook, (?:the|our) (?:book|notes|slides), lecture, in class, (?-i:BLUE), well.known,
    (?:standard|known) (?:result|formula|fact), gauss.markov"""
)
# Words that stand in for working which is not shown.
_VAGUE = _any_of(
    r"""(?:some|more|much|little|bit of|lot of|lots of|the|basic|simple|routine|tedious|messy|long) algebra,
    after (?:\w+ )?(?:simplif|expand|multiplying out|cancel|rearrang), collect(?:ing)? (?:\w+ )?terms,
    (?:everything|it all|most|all the rest)(?: \w+)?(?: \w+)?(?: \w+)? (?:cancels?|simplif|works? out|collaps|reduc),
    (?:can|may) (?:be shown|show|check|verify), eas(?:y|ily) (?:to )?(?:see|show|check|verif), straightforward,
    clearly, obvious, turns out, works out, boils down"""
)
_TRUSTING = re.compile(rf"{_AUTHORITY.pattern}|\b(?:we know|it is known|from class|theorem)", re.IGNORECASE)
_NAMED_INEQUALITY = _any_of(r"cauchy, schwar, C-?S\b")
_STEP_OR_VERDICT = _any_of(
    r"""expect, mean, average, formula, definition, same, equal, match, agree, unbiased, follow, hold, shown, left,
    right, [lr]hs, zero, answer, result, claim, required, want, desired, done, prove, minim, smallest"""
)
_ENGLISH = _any_of(r"the\b, this\b, is\b, so\b, which\b")
_GENERALISING = _any_of(
    r"""wlog, w\.l\.o, general, otherwise, shift, cent(?:re|er), invarian, depend, induct, contradict, first, any\b,
    affect"""
)
# Reasons that students give, and that hold in none of the models.
_FALSE_REASON = _any_of(
    r"""(?:errors|error terms|disturbances) (?:always |all )?(?:sum|add)(?: up)? to (?:zero|0),
    linearity of (?:the )?variance, variance is linear, variance of (?:a|the) sum is always,
    sample (?:mean|average) of the errors is (?:always )?(?:zero|0), matrices commute,
    expect(?:ation|ed value) of (?:a|the) (?:ratio|product) is (?:always |just )?the (?:ratio|product)(?![^.]*indep),
    matrix multiplication is commutative,
    sum of (?:the |a )?products? is (?:just )?the product of (?:the )?sums,
    (?<!and )(?:residuals|fitted values) are (?:all )?(?:independent|uncorrelated)(?! (?:of|with|from|to)\b)"""
)
_CHANGING_THE_SETTING = _any_of(
    r"""now stands? for, deviations? form\b, cent(?:re|er) the, relabel, wlog, w\.l\.o, without loss, contradict,
    suppose (?:not|otherwise)"""
)
_REVERSIBLE = re.compile(r"<[=-]{1,2}>|[⇔⟺]|[Ll]eftrightarrow|\b(?:iff|if and only if|[Ee]quivalent|revers)")
_GIVING_UP = _any_of(
    r"""not sure(?! (?:if|whether|about the notation)), unsure, stuck, no idea, idk, g[ai]ve up, (?:out of|no) time,
    almost (?:what|the|there), forg[eo]t, somehow, todo, sorry(?!\W+i mean),
    (?:was|am)(?: not|n['’]?t) sure how,
    (?:do|did|could|can?)(?: ?not|n['’]?t) (?:really )?(?:know|see|remember|get|finish|simplify|figure|work|show|go)"""
)
_STILL_TO_DO = _any_of(
    r"remains to, (?:needs?|have|has) to, must (?:show|prove), should, would, hopefully, i think, next"
)
_RESULT = _any_of(r"result\b(?! \(?[0-9]), claim, required, wanted, desired, done, qed, proves, statement, identity")
_CONCLUDING = _any_of(
    r"""so\b, hence, thus, therefore, follow, shown, giv(?:es?|ing), get, leav, left, finish, same, equal, agree, match,
    unbiased, rhs, right, answer, zero, 0, vanish, cancel, drop, now, then, divid, multiply, plug, substitut, rearrang,
    use, mov"""
)


@dataclass(frozen=True)
class Remarks:
    """What key phrases in the prose of a student's proof say, such as that it cites a result or gives up.

    The fields give the lines that cite a result, and flags such as whether an assumption is named or a term is said to
    vanish. A reason in words can excuse a longer step, but words never make a step false.
    """

    # The lines that cite an earlier result, as "by (2)" and "by the normal equations" do, counting from 1.
    citing_lines: frozenset[int] = frozenset()
    # The lines whose working is left to words such as "after some algebra".
    vague_lines: frozenset[int] = frozenset()
    names_assumptions: bool = False
    # It says that something is zero, as in "the middle term vanishes".
    says_terms_vanish: bool = False
    says_several_vanish: bool = False
    # It names an operation, as in "expanding" or "by linearity".
    describes_working: bool = False
    says_squares_are_positive: bool = False
    cites_cauchy_schwarz: bool = False
    # It takes something on trust, as "from the formula sheet" does.
    cites_authority: bool = False
    # It may say why one case stands for all, as "without loss of generality" does.
    may_generalise: bool = False
    # It gives symbols new meanings in words, or argues by contradiction, so a line may not mean what it says.
    changes_the_setting: bool = False
    # It says that its lines are equivalent, so that they may be read from the last to the first.
    is_reversible: bool = False
    # It says that the student could not go on, as in "ran out of time", or ends with what is still to be done.
    gives_up: bool = False
    # The words after its last formula may draw a conclusion; they speak of the result, as in "which is the claim".
    ends_by_concluding: bool = False
    ends_with_the_result: bool = False
    # Those words are English, and give no reason, describe no further step, and do not speak of the result.
    ends_with_a_mere_remark: bool = False
    # Words that give a reason which is false, such as "the errors sum to zero".
    false_reason: str = ""

    def cites_near(self, line: int) -> bool:
        """True if this line, or one next to it, cites an earlier result."""
        return not self.citing_lines.isdisjoint([line - 1, line, line + 1])

    @property
    def gives_reasons(self) -> bool:
        """True if the words cite a result, name an assumption or say that a term is zero."""
        return bool(self.citing_lines) or self.names_assumptions or self.says_terms_vanish


def takes_on_trust(words: Sequence[str]) -> bool:
    """True if the words before an equation bring it in as known, as "the book says" does, and give no reason for it."""
    return bool(_TRUSTING.search(" ".join(words))) and not {"since", "because", "so", "hence", "thus"}.intersection(
        words
    )


def _vague_lines(lines: list[tuple[int, str]]) -> Iterator[int]:
    """Yield the number of each line with words such as "after some algebra", and of the next if no sign follows."""
    for number, line in lines:
        if found := _VAGUE.search(line):
            yield number
            if "=" not in line[found.end() :]:
                yield number + 1


def remarks_in(answer: str, ending: str) -> Remarks:
    """Return what the prose of a student's answer says: whether it cites a result, names an assumption or gives up.

    These and the other `Remarks` are found by key phrases. `ending` is the text after the last formula that has a
    relation sign.
    """
    lines = list(enumerate(answer.split("\n"), 1))
    steps_in_words = (_CITATION, _NUMBERED, _ASSUMPTION, _VANISHING, _WORKING, _NOT_NEGATIVE, _STEP_OR_VERDICT)
    ends_with_the_result = bool(_RESULT.search(ending) or re.search(r"(?:[∎□■✓]|Q\.?E\.?D|square|qed)\W*$", answer))
    ends_by_concluding = ends_with_the_result or bool(_CONCLUDING.search(ending))
    # "Which is what we had to show" and "we have to use (2)" finish a proof.
    may_finish = ends_with_the_result or re.search(r"\b(?:what|as) (?:we|was|is|i)\b|\b(?:just|only|use|plug)", ending)
    is_unfinished = _STILL_TO_DO.search(ending) and not may_finish
    return Remarks(
        frozenset(number for number, line in lines if _NUMBERED.search(line) or _CITATION.search(line)),
        vague_lines=frozenset(_vague_lines(lines)),
        cites_cauchy_schwarz=bool(_NAMED_INEQUALITY.search(answer)),
        ends_with_a_mere_remark=bool(_ENGLISH.search(ending))
        and not any(each.search(ending) for each in steps_in_words),
        names_assumptions=bool(_ASSUMPTION.search(answer)),
        says_terms_vanish=bool(_VANISHING.search(answer)),
        says_several_vanish=len(_VANISHING.findall(answer)) > 1 or bool(_SEVERAL.search(answer)),
        describes_working=bool(_WORKING.search(answer)),
        says_squares_are_positive=bool(_NOT_NEGATIVE.search(answer)),
        cites_authority=bool(_AUTHORITY.search(answer)),
        may_generalise=bool(_GENERALISING.search(answer)),
        changes_the_setting=bool(_CHANGING_THE_SETTING.search(answer)),
        is_reversible=bool(_REVERSIBLE.search(answer)),
        gives_up=bool(is_unfinished or _GIVING_UP.search(answer[-_LAST_WORDS:]) or "??" in ending),
        ends_by_concluding=ends_by_concluding,
        ends_with_the_result=ends_with_the_result,
        false_reason=found[0] if (found := _FALSE_REASON.search(answer)) else "",
    )
