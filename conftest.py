from collections import Counter

import pytest


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """Keep the ledger of the tests' outputs out of the developer's own cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


def pytest_terminal_summary(terminalreporter):
    """Say what was skipped and why, so that a short run is not taken for a full one."""
    reasons = Counter(_reason(report) for report in terminalreporter.stats.get("skipped", ()))
    if reasons:
        terminalreporter.section(f"{reasons.total()} skipped", yellow=True)
        for reason, count in reasons.most_common():
            terminalreporter.line(f"{count:4}  {reason}")


def _reason(report):
    reason = report.longrepr[2].removeprefix("Skipped: ")
    if reason.startswith("got empty parameter set"):
        return "no cases, since the corpus (../shared/corpus) is absent; each of these stands for one test a file"
    return reason
