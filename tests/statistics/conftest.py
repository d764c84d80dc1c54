import warnings

import pytest


@pytest.fixture(autouse=True)
def no_numerical_warnings():
    """A division by 0 or an overflow that the code does not expect would be printed among a user's results."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield
