import pytest
from helpers import EXAMPLES

import reportgen


@pytest.fixture(scope="session")
def cancer_page(three_models, tmp_path_factory):
    return three_models.save(tmp_path_factory.mktemp("cancer"))


@pytest.fixture(scope="session")
def curves_page(three_models, tmp_path_factory):
    return three_models.save(tmp_path_factory.mktemp("curves"), sections="curves")


@pytest.fixture(scope="session")
def digits_page(tmp_path_factory):
    return reportgen.evaluate_files(EXAMPLES / "digits.csv").save(tmp_path_factory.mktemp("digits"))


@pytest.fixture
def cancer(cancer_page, visit):
    return visit(cancer_page)


@pytest.fixture
def curves(curves_page, visit):
    """The curves and the threshold of `cancer` alone, which are quicker to open and to paint."""
    return visit(curves_page)


@pytest.fixture
def digits(digits_page, visit):
    return visit(digits_page)
