"""What the words of a typed answer say about its formulas: where it cites a result, and how it ends."""

import re
from dataclasses import dataclass

# Words that say that the student is stuck count only within so many characters of the end.
_LAST_WORDS = 100


def _any_of(phrases: str) -> re.Pattern[str]:
    """Return a pattern for any of some phrases, in either case. They are parted by commas, and start at a word."""
    return re.compile(rf"\b(?:{'|'.join(each.strip() for each in phrases.split(','))})", re.IGNORECASE)


# A number in brackets that is neither a factor nor the label of an equation.
_NUMBERED = re.compile(r"(?:(?<=[ {\[])|^)\((?:[1-9][0-9]?|[a-d]|i{1,3})\)(?![ \t]*[\w\\$]+[^\n]*=)|\\(?:tag|eqref)")
_CITATION = _any_of(
    r"""(?:by|from|using|uses?|and|with) \(?[1-9]\)?(?![0-9/]), Q ?[0-9], lemma, normal eq, first.order, FOC,
    orthogonal, cyclic,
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
    (?:residuals|fitted values) are (?:all )?(?:independent|uncorrelated)(?! (?:of|with|from|to)\b)"""
)
_CHANGING_THE_SETTING = _any_of(
    r"""now stands? for, deviations? form\b, cent(?:re|er) the, relabel, wlog, w\.l\.o, without loss, contradict,
    suppose (?:not|otherwise)"""
)
_REVERSIBLE = re.compile(r"<[=-]{1,2}>|[⇔⟺]|[Ll]eftrightarrow|\b(?:iff|if and only if|[Ee]quivalent|revers)")
_GIVING_UP = _any_of(
    r"""not sure(?! (?:if|whether|about the notation)), unsure, stuck, no idea, idk, g[ai]ve up, (?:out of|no) time,
    almost (?:what|the|there), forg[eo]t, somehow, todo, sorry(?!\W+i mean),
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
    names_assumptions: bool = False
    # It says that something is zero, as in "the middle term vanishes".
    says_terms_vanish: bool = False
    says_several_vanish: bool = False
    # It names an operation, as in "expanding" or "by linearity".
    describes_working: bool = False
    says_squares_are_positive: bool = False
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
    # Words that give a reason which is false, such as "the errors sum to zero".
    false_reason: str = ""

    def cites_near(self, line: int) -> bool:
        """True if this line, or one next to it, cites an earlier result."""
        return not self.citing_lines.isdisjoint([line - 1, line, line + 1])

    @property
    def gives_reasons(self) -> bool:
        """True if the words cite a result, name an assumption or say that a term is zero."""
        return bool(self.citing_lines) or self.names_assumptions or self.says_terms_vanish


def remarks_in(answer: str, ending: str) -> Remarks:
    """Return what the prose of a student's answer says: whether it cites a result, names an assumption or gives up.

    These and the other `Remarks` are found by key phrases. `ending` is the text after the last formula that has a
    relation sign.
    """
    lines = enumerate(answer.split("\n"), 1)
    ends_with_the_result = bool(_RESULT.search(ending) or re.search(r"(?:[∎□■✓]|Q\.?E\.?D|square|qed)\W*$", answer))
    ends_by_concluding = ends_with_the_result or bool(_CONCLUDING.search(ending))
    # "Which is what we had to show" and "we have to use (2)" finish a proof.
    may_finish = ends_with_the_result or re.search(r"\b(?:what|as) (?:we|was|is|i)\b|\b(?:just|only|use|plug)", ending)
    is_unfinished = _STILL_TO_DO.search(ending) and not may_finish
    return Remarks(
        frozenset(number for number, line in lines if _NUMBERED.search(line) or _CITATION.search(line)),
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
