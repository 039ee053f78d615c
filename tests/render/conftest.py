import pytest
from helpers import EXAMPLES

import reportgen


@pytest.fixture
def cancer(three_models, visit):
    return visit(three_models.save())


@pytest.fixture
def digits(visit):
    return visit(reportgen.evaluate_files(EXAMPLES / "digits.csv").save())
