from collections import Counter

import pytest

from uno_engine import DECK


@pytest.fixture
def all_but():
    """Return the text of the whole deck less some cards, for a hand that leaves nothing to draw."""
    return lambda text: " ".join((Counter(map(str, DECK)) - Counter(text.split())).elements())
