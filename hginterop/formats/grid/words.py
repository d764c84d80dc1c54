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
HEADINGS = INPUT | CANDIDATE | PARSE | OVERT | COMPUTED | BOOKKEEPING | frozenset().union(*FREQUENCY)

WEIGHTS = _words("w wt wts weight weights constraintweight constraintweights fittedweights lambda λ")
TOTALS = ("total", "totals", "sum", "mean", "average", "grand total", "log likelihood", "log-likelihood", "likelihood")

_CONSTRAINT = re.compile(
    r"[*∗]|c\d+$|(max|dep|id|no|ons|son)(?![a-z])|ident|align|agree|faith|mark|parse|onset|coda|nocoda|anchor|ocp|star"
    r"|contig|linear|ftbin|nonfin|constraint|licen[sc]e|(?-i:Max|Dep|No)(?-i:[A-Z])",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """A heading as the lists above spell it. `exp(-H)` is 'exph', but `*H` stays a constraint's name."""
    folded = text.casefold()
    return "pstar" if folded == "p*" else re.sub(r"[\s._:=^()/\-−]", "", folded)


def is_weights(text: str) -> bool:
    return key(re.sub(r"\(.*\)|[>→]", "", text)) in WEIGHTS


def frequency_rank(heading: str) -> int | None:
    """The list of FREQUENCY that has the heading. One such as 'Corpus freq.' goes with the first."""
    rank = next((rank for rank, names in enumerate(FREQUENCY) if key(heading) in names), None)
    if rank is None and not like_constraint(heading):
        parts = re.split(r"[^a-z]+", heading.casefold())
        return 0 if FREQUENCY[0].intersection(part for part in parts if len(part) > 1) else None
    return rank


def like_constraint(heading: str) -> bool:
    """Whether a name begins as those of well-known constraints do."""
    return bool(_CONSTRAINT.match(heading))


def spellings(words: tuple[str, ...]) -> list[str]:
    """The words as they may be typed, for looking up among many labels."""
    return [
        form + end
        for word in words
        for form in {word, word.title(), word.capitalize(), word.upper()}
        for end in ("", ":")
    ]
