"""A quick, seeded stand-in for the fuzzer: only clear errors come out of damaged input."""

import json
import random

import pytest

from covey.errors import InputError
from tests.fuzz import targets


def outcome(target, data):
    try:
        target(data)
    except InputError as error:
        return all(error.text.render(language) for language in ("en", "zh"))
    return True


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("target", targets.SEEDS, ids=lambda target: target.__name__)
def test_damaged_bytes(target):
    rng = random.Random(0)
    for _ in range(300):
        data = bytearray(rng.choice(targets.SEEDS[target]))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.randint(0, 3)] = rng.choices(
                b'0919,;.-:"\n e\0\xff[]', k=rng.randint(0, 4)
            )
        assert outcome(target, bytes(data)), data


def places(value, path=()):
    yield path
    children = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value[:1])
        if isinstance(value, list)
        else ()
    )
    for key, child in children:
        yield from places(child, (*path, key))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "content", targets.SEEDS[targets.model], ids=range(len(targets.SEEDS[targets.model]))
)
def test_every_field_of_a_model_may_be_wrong(content):
    for *path, last in list(places(json.loads(content)))[1:]:
        for wrong in (None, -1, 0, 1e308, 10**30, "x", [], [[]], {}):
            damaged = owner = json.loads(content)
            for key in path:
                owner = owner[key]
            owner[last] = wrong
            assert outcome(targets.model, json.dumps(damaged).encode()), (path, last, wrong)
