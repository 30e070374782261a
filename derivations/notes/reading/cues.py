"""The words that tell what a formula is for. Each cue is a row of phrases, in English and a few other languages."""

import re
from functools import lru_cache

_NOT = "not|never|cannot|\\w+n['’]t|nicht"
_INSTEAD = "rather than|instead of"
_IF = (
    "if(?! (instead |now )?(we|you|one) (?!have|had|know))|when(?! (we|you|one) )|whenever|unless|iff|provided"
    "|as long as|only for|except (if|when|for|in|at|where)|si|cuando|caso|lorsque|quand|quando|wenn|falls(?! out)"
    "|если|когда"
)
_ERRORS_ARE = "(errors?|disturbances?|noise|error terms?) (are|is|be) (now |instead )?"
_METHODS = (
    "ridge|lasso|(weighted|generali[sz]ed|two.stage|total) least.squares|wls|gls|2sls|iv|instrumental variables?"
    "|least absolute \\w+|lad|quantile|median regression|robust regression"
)
# A phrase matches whole words, whatever their case; * stands for the rest of a word.
_PHRASES = {
    # The formula that follows gives a symbol its meaning.
    "defining": "where|let(?!['’]s| us| me)|letting|(re-?)?defin*|denot*|call|calling"
    "|put|putting|with(?! respect)|introduc*|abbreviat*"
    "|notation|donde|sea|sean|con|où|soit|avec|posons|on pose|onde|seja|com|wobei|sei|mit|dove|sia|waarbij|где|пусть",
    "by definition": "(re-?)?defin(e|es|ed|ing)|denot*|let(?!['’]s| us| me)|abbreviat*"
    "|sea|soit|posons|seja|sei|sia|пусть|обознач*",
    # The formula holds only in a case, which ends with the sentence.
    "case": f"{_IF}|wherever|whether|case|cases|otherwise|were|would",
    "conditional": f"{_IF}|(in|for) (the|this|that|a) (\\w+ )?case|would(?! not change)",
    # A condition that only keeps the fit defined.
    "regular": "not all (equal|the same|identical|zero)|distinct|invertible|non-?singular|full (column )?rank|exists?",
    # The formula is taken to hold for the rest of the passage.
    "supposing": "assum(e|es|ed|ing)|assumptions?(?=:| that| are| is)|suppos*|impos*|requir*|forc(es|ing)|must"
    "|subject to|s.t."
    "|need(s|ed)?(?! to)|(?<!order )conditions?|constrain*|restrict*|such that|satisf*|given that|under|normali[sz]*"
    "|without loss|wlog|choos*|pick|fix|tak(e|ing)(?! (the|a|an|its|partial|conditional|expect*|var*|log*|deriv*))"
    "|supon*|asum*|suponha|hipótesis|hypothèse|supposons|annahme*|angenommen|bedingung*|condici[oó]n(es)?|condiç*"
    "|restricci*|предполож*|услови*",
    "requiring": "requir*|must|need(s|ed)?(?! to)|impos*|want",
    "hypothesis": "null|hypothes*|test*|reject*|h_?0",
    # An equation is set up to be solved.
    "solving": "set|sets|setting|equat(e|es|ing)|solv*|first.order|focs?|normal equations?|stationary|critical point*"
    "|vanish*|minimi[sz]*|maximi[sz]*|minimum|maximum|optim*|igual(a|e)*|resolv*|annul*|nullsetzen|приравн*",
    # The formula may be false on purpose.
    "denying": "which (of|one)|which is (right|correct|true)|(is|does|do|can) #\\s*\\?|gardera|common errors?"
    "|(students?|class|people) (\\w+ )?writes?|pretend*"
    "|(not|never|cannot|\\w+n['’]t) (\\w+ ){0,2}(true|case|hold|follow|impl(y|ies)|means? that|writ*|say|conclude"
    "|correct|right|valid|work|guarantee*|allowed|expect|assume|claim|get|have|do (this|that|it))"
    "|false|wrong*|incorrect*|mistak*|erroneous*|fallac*|tempt*|naive*|naïve*|fails?"
    "|disprove|counterexample|insists?|claims|true or|flaw*|misconception*|pitfall*|(gilt|stimmt|folgt) nicht"
    "|nicht (richtig|wahr|korrekt|gilt)|falsch|faux|fals[oa]|no es",
    "negating": f"{_NOT}|{_INSTEAD}",
    "refusal": "nope|wrong|false|incorrect|mistak*|not (true|so|right|correct)|faux|falsch|fals[oa]",
    "approximating": "approx*|asymptotic*|large (n|samples?)|roughly|in the limit|converg*|aproxim*|näherungs*",
    "estimating": "estimated (by|as|variance|standard|covariance)|estimat(e|or)s? (of|for) (the |its |this )?"
    "(\\w+ )?(variance|covariance|standard)|plug.?in|replac*|sample (analog*|counterpart*|version*)|in practice",
    "asserting": "show*|prov(e|es|ed|ing)|verif*|hence|thus|therefore|then|so|follows|gives?|yields?|obtain*|get"
    "|becomes?|impl(y|ies)|because|since|recall|note|know|have|simplif*|rewrit*",
    # Another estimator than that of ordinary least squares is at hand.
    "rival": "(another|alternative|other|new|different|following|this|rival|competing|proposed|any|arbitrary|linear)"
    " (\\w+ )?estimators?|ridge|lasso|shrink*|penal*|weighted|wls|gls|generali[sz]ed least|instrument*|iv|2sls|tsls"
    "|ponderad*|pondéré*|gewichtet*|bayes*|posterior|restricted|constrained|known (intercept|slope)|is known",
    "origin": "through (the )?origin"
    "|(no|without( an| the| a)?|zero|omit\\w*( the)?|drop\\w*( the)?).(intercept|constant)"
    "|intercept.free|(por|pelo|pela) (el )?orige[nm]|sin (intercepto|constante)|sans constante|durch den ursprung",
    "constant only": "only (a|an|the) (constant|intercept)|(constant|intercept|mean).only|null model|reduced model"
    "|no (regressor|predictor|slope|explanatory)*|(constant|intercept) alone|restricted model",
    "reverse": "flip(ped|ping)? (it |them )?(and|around|the (axes|roles|regression))|x from y|revers*"
    "|inverse regression|swap*|interchang*|switch*|other way|x on(to)? y|roles",
    "centred": "mean.(subtracted|corrected)|subtract\\w* (off )?(the|their|its) means?|from their means|"
    "cent(e?r|er)(ed|ing)|de-?mean*|deviations? form|(in|as) deviations?|mean.deviation*|standardi[sz]*"
    "|zero (sample )?means?|(sample )?means? (of |is |are )?zero|centrad*|centré*|zentriert*|desviaciones|desvios",
    "standard": "standard (normal|gaussian)|standardi[sz]*|unit variance|variance (of |is )?(one|1)|z.scores?|whiten*",
    "several": "multiple (linear )?regress*|(two|three|k|p|several|more) (regressors|predictors|covariates|explanatory)"
    "|omitted|frisch|partial(l?ing|l?ed) out|múltiple",
    "omitted": "omit*|leav(e|es|ing) out|left out|short regression|mis-?specifi*|underspecifi*|omisión|omise*",
    "binary": "(1|one) (if|for|when)\\b.{0,80}\\b(0|zero) (otherwise|if|for|when|else)|coins?|"
    "(zero|0) (or|and) (one|1)|bernoulli|binary|dumm(y|ies)|indicator|proportions?|0.1 (variable|population)"
    "|binomial|dichotom*|bin[aá]ri[oa]s?|binaires?|fictici*|indicatrices?",
    "independent": "independen(t|tly|ce)(?! variables?)|i\\.?i\\.?d\\.?|random sampl*|independientes?|indépendant*"
    "|muestra aleatoria|zufallsstichprobe*|échantillon aléatoire|amostra aleatória"
    "|independentes?|unabhängig*|indipendenti|независим*",
    "identical": "i\\.?i\\.?d\\.?|identically|random sampl*|same (distribution|population)|muestra aleatoria"
    "|zufallsstichprobe*|échantillon aléatoire|amostra aleatória",
    "uncorrelated": "uncorrelated|no (auto|serial )?correlation|not correlated|zero covariance|incorrela*|no correla*"
    "|non corrél*|unkorreliert*|некоррелир*",
    "correlated": "(?<!not )(auto|serially )?correlated|(?<!no )(autocorrelation|serial correlation)|cluster*"
    "|(have|has|with|common) correlation|equi.?correlated|(?<!un)korreliert*|(?<!no )correlacionad*"
    "|without replacement|finite population|time series",
    "normal": "normal(ly|ity)?(?! equations?)|gaussian|normalverteilt*",
    "unequal variances": "heteros[ck]ed*|hétéroscéd*|(unequal|different|non.?constant) variances?",
    "equal variances": "homos[ck]ed*|homoscéd*|(equal|same|constant|common) variances?",
    "constant": "constants?|fixed|non.?random|non.?stochastic|deterministic|scalars?|real numbers?|known|constantes?"
    "|konstante*",
    "random": "(?<!non-)(?<!non )(?<!not )random (variables?|vectors?)|r\\.?v\\.?s?|variables? aléatoires?"
    "|variables? aleatorias?|zufallsvariable*",
    "matrices": "matrices|matrizen|matrizes|matrici|матриц*",
    "symmetric": "symmetr*|covariance matrix|positive (semi.?)?definite|diagonal|simétrica|symétrique|symmetrisch*",
    "idempotent": "idempotent*|projection",
    "structured": "orthogonal matri*|orthonormal*|eigen*|basis|square root|cholesky"
    "|decomposition"
    "|factori[sz]*|partition*|triangular|diagonal|permutation|rotation|generali[sz]ed inverse|spans?|spanned",
    "moment": "mean|expect*|(co)?variance|deviation",
    "errors": "errors?|noise|disturbances?|observations|responses|errores|erreurs|erros|fehler*|störterm*",
    "unconditional": "unconditional(ly)?",
    "naming": "writ(e|ing) \\S+ for|denot*|call|calling|stands? for",
    "changing": "(?<!if )instead(?! of| we)|re-?cod*|new (slope|intercept|coefficient|estimate|fit)s?",
    # The classical set-up is left, or taken up again.
    "heteroskedastic errors": f"{_ERRORS_ARE}heteros[ck]ed*|(under|with|assume|suppose|allow( for)?) heteros[ck]ed*",
    "correlated errors": f"{_ERRORS_ARE}(auto|serially )?correlated|errors? (now )?follows? an? (ar|ma|arma|autoreg*)"
    "|(?<!no )(autocorrelated|serially correlated|ar\\(1\\)) (errors|disturbances)",
    "another fit": f"(fit|fitted|fitting|estimate|estimated) (\\S+ ){{0,3}}(by|with|using|via) (the )?({_METHODS})"
    f"|(be|denotes?) (the|an?) ({_METHODS}) (\\S+ ){{0,2}}(estimat*|slope|fit|coefficient*)"
    r"|known intercept|(intercept|\\alpha|\\beta_.?0.?) (is|be|was|(\w+ ){1,3}as) known",
    "ordinary fit": "ordinary least.squares|ols|by least.squares",
    "no intercept": "(with no|without( an| the| a)?|has no|(we|now) (drop|omit|remove) the).(intercept|constant term)"
    "|(fit|force|regress)\\w* (\\S+ ){0,4}through (the )?origin",
    "with intercept": "(with|include|including|add|restore) (an|the|a) (intercept|constant)|(intercept|constant) back",
    "excepting": "unless|would|could|might|compar*|unlike|see (section|chapter)|later|next (week|lecture|chapter)",
    "correlation": "correlation*|corrélation*|korrelation*|correlaci*|correlaç*",
    "estimates": "estimat(e|es|or|ors)|coefficients?|slope|residuals?|regressors?|predictors?|features?",
    "predicting": "predic*|forecast*|(new|future) (\\w+ )?(observation|response|value|case|point)s?|prévi*|prognos*",
    "endogenous": "endog*|instrument*|measurement errors?|simultane*|omitted",
    "regression": "regress*|least.squares?|ols|regresi*|régression|mínimos cuadrados|moindres carrés|kleinste*",
    "intercept": "intercept|constant (term|regressor|column)|column of (ones|1s)",
}
# A word such as "where" or "with" brings in a definition only within this many words.
_NEAR = 5
_THEN = (
    r"\b(?:then|so(?! that| long)|hence|thus|therefore|entonces|alors|então|dann|allora|то"
    r"|we (?:get|have|obtain|find|see)|gives?|yields?|becomes?)\b"
)
_CLAUSE_END = re.compile(rf"[,;—]|(?<!if )(?={_THEN})", re.IGNORECASE)
_NOT_BEFORE = re.compile(rf"\b({_NOT}|{_INSTEAD})\b\W*((?!but|and|so\b)\w+\s+){{0,3}}\W*$", re.IGNORECASE)
_NOT_AFTER = re.compile(rf"\W*((?!(we|one|you|so|and|there)\b)\w+\s+){{0,2}}({_NOT})\b", re.IGNORECASE)
_CLOSED = re.compile(r"(?<!where)(?<!let)(?<!define)[,;]\s*$", re.IGNORECASE)


@lru_cache(maxsize=1)
def _patterns() -> dict[str, re.Pattern[str]]:
    def pattern(phrases: str) -> str:
        return re.sub(r"(?<!\\w)\*", r"\\w*", phrases).replace(" ", r"\s")

    return {cue: re.compile(rf"(?<!\w)(?:{pattern(phrases)})(?!\w)") for cue, phrases in _PHRASES.items()}


@lru_cache(maxsize=8192)
def cues_in(prose: str) -> frozenset[str]:
    words = " ".join(prose.lower().split())
    return frozenset(cue for cue, pattern in _patterns().items() if pattern.search(words)) if words else frozenset()


@lru_cache(maxsize=8192)
def last_cues(prose: str) -> frozenset[str]:
    """The cues of the last clause. In "if the errors are normal, then", nothing supposes what comes next."""
    clauses = [clause for clause in _CLAUSE_END.split(prose) if clause.strip()]
    closed = bool(_CLOSED.search(prose))
    cues = cues_in(clauses[-1]) if clauses else frozenset()
    if "by definition" not in cues and clauses and "defining" not in cues_in(" ".join(clauses[-1].split()[-_NEAR:])):
        cues -= {"defining"}
    if prose.rstrip().endswith(":") and "conditional" in cues and len(clauses[-1].split()) > _NEAR:
        cues -= {"case"}  # The condition was in the words, and the formula is what follows from it.
    return cues - {"case", "supposing", "defining", "by definition", "denying"} if closed else cues


def is_negation(before: str, after: str) -> bool:
    """Whether a "not" stands right beside the formula that lies between these words."""
    return bool(_NOT_BEFORE.search(before[-80:]) or _NOT_AFTER.match(after))
