"""Reference solvers for density evolution."""

import re


def evolution_step(problem):
    dv, dc = map(int, re.findall(r"degree \$(\d+)\$", problem.prompt))
    erasure, x = map(float, re.findall(r"= ([\d.]+)\$", problem.prompt))

    def compute_erasure_probability(input_count):
        return sum(x * (1 - x) ** known_count for known_count in range(input_count))  # by first erased input

    y = compute_erasure_probability(dc - 1)
    for mistake_id, from_check, channel, check_count in (
        (None, y, erasure, dv - 1),
        ("used-d-for-d-minus-1", compute_erasure_probability(dc), erasure, dv),
        ("used-d-for-d-minus-1", compute_erasure_probability(dc), erasure, dv - 1),
        ("used-d-for-d-minus-1", y, erasure, dv),
        ("swapped-the-degrees", compute_erasure_probability(dv - 1), erasure, dc - 1),
        ("left-out-the-channel", y, 1, dv - 1),
        ("used-x-for-the-channel", y, x, dv - 1),
        ("forgot-the-complement", (1 - x) ** (dc - 1), erasure, dv - 1),
        ("used-the-variable-rule", x ** (dc - 1), erasure, dv - 1),
    ):
        yield mistake_id, [from_check, channel * from_check**check_count]
