import random
from urllib.parse import quote

import pytest

from reportgen.words.addresses import is_address, public_address, public_word, without_secrets
from reportgen.words.messages import quoted


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://me:pw@host:8080/a.csv?sig=1#key", "https://host:8080/a.csv"),
        ("https://token@host/runs/a@b", "https://host/runs/a@b"),
        ("https://me:p@ss@host/a", "https://host/a"),
        ("https://me:p#ss@host/a", "https://host/a"),
        ("s3://KEY:sec/ret@bucket/a?mail=me@host&sig=1", "s3://bucket/a"),
        ("https://host/a?mail=me@host&sig=1", "https://host/a"),
        ("http://[::1]:80/a?sig=1", "http://[::1]:80/a"),
        ("zip://a.csv::simplecache::https://me:pw@host/a.zip?sig=1", "zip://a.csv::simplecache::https://host/a.zip"),
        ("s3://bucket/fold=1/r[1].csv", "s3://bucket/fold=1/r[1].csv"),
    ],
)
def test_the_public_part_of_an_address(address, shown):
    assert public_address(address) == shown
    assert public_word(f"forest={address}") == f"forest={shown}"
    assert without_secrets(f"403, url='{address}'. Next") == f"403, url='{shown}'. Next"


@pytest.mark.parametrize("path", ["data.csv", "C://data.csv", "branch:gh-pages", "what?.csv", "a=s3://bucket/key"])
def test_a_path_is_no_address(path):
    assert not is_address(path)
    assert public_address(path) == path


def test_no_escaped_secret_is_shown_even_in_a_quote_that_is_cut_short():
    generator = random.Random(0)
    for _ in range(200):
        secret = quote("".join(generator.choices("ab1/+=@:?#& ", k=generator.randint(1, 80))), safe="")
        assert quoted(f"https://me:{secret}@host/a?sig={secret}") == "'https://host/a'"
