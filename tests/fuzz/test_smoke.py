"""A few seeded cases of each target, which keep the fuzzer itself working."""

from contextlib import closing, suppress
from random import Random

import pytest

from factortutor.common.errors import InputError
from tests.fuzz.targets import TARGETS, FuzzContext

pytestmark = pytest.mark.slow

CASE_COUNTS = {"lessons": 20, "answers": 2, "figures": 2, "playground": 3, "routes": 30}


def run_input(fuzz_input, call):
    print(ascii(fuzz_input))  # pytest shows it if the call fails
    with suppress(InputError):
        return call()


@pytest.fixture(scope="module")
def fuzz_context(tmp_path_factory):
    with closing(FuzzContext(tmp_path_factory.mktemp("fuzz"), run_input, quick=True)) as context:
        yield context


@pytest.mark.parametrize("target_name", TARGETS)
def test_mutated_input_succeeds_or_raises_input_error(fuzz_context, target_name):
    for seed in range(CASE_COUNTS.get(target_name, 100)):
        TARGETS[target_name](fuzz_context, Random(seed))
