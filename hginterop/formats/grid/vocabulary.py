"""The headings and labels that have a meaning. Letter case, spacing and most punctuation don't count."""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


INPUT = _words("input inputs in ur urs underlying underlyingform underlyingrepresentation inputform")
CANDIDATE = _words(
    "candidate candidates cand cands output outputs out sr srs surface surfaceform surfacerepresentation outputform"
)
PARSE = _words("hidden hr parse hiddenstructure hiddenrepresentation")
OVERT = _words("overt overtform")

FREQUENCY = (
    _words(
        "frequency frequencies freq freqs count counts tokens tokenfrequency tokenfreq tokencount typefrequency "
        "typefreq observedfrequency observedfreq obsfreq observedcount observedcounts obscount responses n"
    ),
    _words(
        "observed obs obsprob obsp pobs observedprob observedprobability observedproportion obsprop attested "
        "proportion prop percent percentage % rate o f"
    ),
    _words("winner winners win wins opt optimal optimum"),
    _words("probability prob p"),
)
"""From the most telling to the least."""
COUNTS, PROPORTIONS, WINNERS, PROBABILITIES = range(len(FREQUENCY))

HARMONY = _words("h harmony harmonyscore harmonies hscore score penalty totalpenalty sumproduct weightedsum")
COMPUTED = HARMONY | _words(
    "eh eharmony eharm exp exph expharmony expscore escore ehscore maxent maxentvalue maxentscore pstar z zscore "
    "p prob probs probability probabilities pred predicted prediction predprob predictedprob predictedprobability "
    "predictedproportion predictedfrequency predfreq expected error err abserror sqerror squarederror diff difference "
    "residual lp lnp logp lnprob logprob logprobability ll lnl logl loglik loglikelihood likelihood objective target "
    "sum total overtprobability undetermined nhg normalmaxent"
)
BOOKKEEPING = _words(
    "tabprob lexeme lexemes lexemesused gloss glosses meaning translation note notes comment comments remarks subject "
    "participant speaker item trial tableau tableauindex tableauid candidateid candid cand# rowid index"
)
COVARIATES = _words(
    "age rt reactiontime id no nr # year rating logfreq logfrequency lgfreq duration group condition block session "
    "order list sex gender"
)
"""Like the bookkeeping, these only tip the balance where the numbers leave it open."""
SIZES = _words("n total totaln samplesize size")
"""Over a column with one value in each tableau."""
HEADINGS = INPUT | CANDIDATE | PARSE | OVERT | COMPUTED | BOOKKEEPING | frozenset().union(*FREQUENCY)

WEIGHTS = _words("w wt wts weight weights constraintweight constraintweights fittedweights lambda λ")
TOTALS = (
    "total",
    "totals",
    "subtotal",
    "sum",
    "mean",
    "average",
    "grand total",
    "log likelihood",
    "log-likelihood",
    "likelihood",
)
STATISTICS = ("sigma", "sigma2", "sigma^2", "σ²", "σ2", "variance", "prior", "observed", "expected", "predicted")
"""Like the totals, these label rows under a Solver sheet's tableaux."""
WON, LOST = _words("✓ ✔ yes y w win winner"), _words("✗ ✘ no n l lose loser - 0")
"""What may stand for a frequency of 1, and of 0."""
DITTOS = ("NA", "NaN", "nan", '"', "''", "〃", "”", "-", "–", "—", ".")
"""What R, pandas or a typist may put in place of an input that is the same as the one above."""

_NUMBERED = re.compile(
    r"(?:trial|subject|subj|participant|speaker|item|tableau|input|row)(?:id|no|nr|num|number|index|#)"
)
_MODELLED = re.compile(r"(?:pred|predicted|predictions?|expected|fitted|model|prob|probability)\b|p ?\(", re.IGNORECASE)
_CONSTRAINT = re.compile(
    r"[*∗]|c\d+$|(max|dep|id|no|ons|son)(?![a-z])|ident|align|agree|faith|mark|parse|onset|coda|nocoda|anchor|ocp|star"
    r"|contig|linear|ftbin|nonfin|constraint|licen[sc]e|(?-i:Max|Dep|No)(?-i:[A-Z])",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """A heading as the lists above spell it. `exp(-H)` is 'exph', but `*H` stays a constraint's name."""
    folded = text.casefold()
    bare = re.sub(r"[\s._:=^()/\-−]", "", folded)
    if folded == "p*":
        return "pstar"
    return "index" if _NUMBERED.fullmatch(bare) else bare


def like_prediction(heading: str) -> bool:
    """Whether a heading begins as "Pred p(SR|UR)" and "Model 2" do, or ends as "Given prob" does."""
    words = heading.replace("_", " ").casefold()
    return bool(_MODELLED.match(words)) or words.endswith((" prob", " probability"))


@lru_cache(maxsize=4096)
def is_covariate(heading: str) -> bool:
    return key(re.sub(r"\s*\((m?s|years?|log|[0-9].*)\)$", "", heading)) in BOOKKEEPING | COVARIATES


def is_input(label: str) -> bool:
    return len(label) > 2 and (label[0] == label[-1] == "/" or label[:6].casefold() == "input:")


@lru_cache(maxsize=4096)
def is_weights(text: str) -> bool:
    return key(re.sub(r"\(.*\)|[>→]", "", text)) in WEIGHTS


@lru_cache(maxsize=4096)
def frequency_rank(heading: str) -> int | None:
    """The list of FREQUENCY that has the heading. One such as 'Corpus freq.' goes with the first."""
    rank = next((rank for rank, names in enumerate(FREQUENCY) if key(heading) in names), None)
    if rank is None and not like_constraint(heading):
        parts = re.split(r"[^a-z]+", heading.casefold())
        return COUNTS if FREQUENCY[COUNTS].intersection(part for part in parts if len(part) > 1) else None
    return rank


def like_constraint(heading: str) -> bool:
    """Whether a name begins as those of well-known constraints do."""
    return bool(_CONSTRAINT.match(heading))


@lru_cache
def spellings(words: tuple[str, ...]) -> tuple[str, ...]:
    """The words as they may be typed, for looking up among many labels."""
    forms = (form for word in words for form in {word, word.title(), word.capitalize(), word.upper()})
    return tuple(form + end for form in forms for end in ("", ":"))
