"""The plugins that come with the project, so that a message can say how to install a missing one."""

FOLDERS = {
    "nhg-varieties": (
        "positive-hg",
        "exponential-hg",
        "noisy-maxent",
        "exponential-maxent",
        "cell-nhg",
        "post-nhg",
    ),
    "stochastic-ot": ("stochastic-ot",),
    "latex": ("tex",),
}

PRAAT_MODELS = {
    "OptimalityTheory": "stochastic-ot",
    "HarmonicGrammar": "nhg",
    "LinearOT": "censored-nhg",
    "ExponentialHG": "exponential-hg",
    "MaximumEntropy": "noisy-maxent",
    "PositiveHG": "positive-hg",
    "ExponentialMaximumEntropy": "exponential-maxent",
}


def install_hint(name: str) -> str:
    """A sentence on installing the plugin with that model or format, or '' if it is none of ours."""
    for folder, names in FOLDERS.items():
        if name in names:
            return (
                f' It is in the plugin hginterop-{folder}: in the hginterop folder, run "pip install '
                f'./plugins/{folder}".'
            )
    return ""
