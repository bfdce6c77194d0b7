"""Random mutations of text and of nested data."""

import re
from copy import deepcopy

NUMBERS = (
    *("0", "1", "2", "3", "-1", "-0", "0.5", "-0.5", "0.999999999999", "17", "64", "1000", "100000"),
    *("1e9", "4294967296", "9" * 20, "9" * 400, "9" * 5000, "1e18", "1e150", "1e308", "-1e308", "1e999"),
    *("1e-9", "1e-160", "1e-308", "5e-324", "1e-999", "nan", ".nan", "inf", "-inf", "1/0", "0/0", "²", "٣"),
)
STRINGS = (
    *("", " ", "x", "true", "null", "a b", "a,b", "é", "💥", "\x00", "\n", "\u2028", "\u202e", "..", "../x"),
    *("x" * 300, "<b>", "%", "%s", "*", "&a", "*a", "!!x", "#", "-", ":", "'", '"', "\\", "_", "^", "|", "="),
    *("$", "$$", "{", "}", "{{", "}}", "[", "]", "(", ")", "(" * 600, "[" * 600, "{" * 600, ";", ","),
    *("0001-01-01T00:00", "9999-12-31T23:59", "\\frac", "\\left", "\\begin{matrix}", "\\sqrt[", "\\\\", "&"),
)
EXTREMES = ("0", "1", "-1", "40", "800", "1e9", "1e150", "1e308", "-1e308", "1e-17", "1e-160", "5e-324")
STRUCTURES = (None, True, [], {}, [[]], [""], [0], [[0]], {"x": {}}, [0, 0], ["x", "x"], [1] * 300)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_TOKEN = re.compile(r"\\?\w+(?:\.\d+)?|\s+|.", re.S)


def choose_value(rng, original=""):
    """Choose an edge-case value, which is usually numeric if `original` is."""
    is_numeric = rng.random() < (0.9 if _NUMBER.fullmatch(original) else 0.25)
    return rng.choice(NUMBERS if is_numeric else STRINGS)


def mutate_text(rng, source):
    for _ in range(rng.choice((1, 1, 1, 2, 4))):
        tokens = (source.splitlines(True) if rng.random() < 0.15 else _TOKEN.findall(source)) or [""]
        number_indices = [k for k, token in enumerate(tokens) if _NUMBER.fullmatch(token)]
        index = rng.choice(number_indices if number_indices and rng.random() < 0.4 else range(len(tokens)))
        old, replacement = tokens[index], choose_value(rng, tokens[index])
        tokens[index] = rng.choice(
            (
                replacement,
                replacement,
                replacement,
                old + replacement,
                "",
                old * 2,
                old * 50,
                rng.choice(tokens),
            )
        )
        source = "".join(tokens[: index + 1] if rng.random() < 0.04 else tokens)[:50_000]
    return source


def iter_entries(tree):
    """Yield (container, key) for every entry of `tree`, recursively."""
    if not isinstance(tree, dict | list):
        return
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        yield from iter_entries(tree[key])


def mutate_data(rng, tree):
    if rng.random() < 0.5 and (changed := insert_extreme_numbers(rng, tree)) != tree:
        return changed
    tree = deepcopy(tree)
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        if not (entries := list(iter_entries(tree))):
            break
        # Long tables would otherwise receive nearly every mutation.
        weights = [1 if isinstance(container, dict) else 1 / len(container) for container, _ in entries]
        parent, key = rng.choices(entries, weights)[0]
        old, sample = parent[key], rng.random()
        if sample < 0.1:
            del parent[key]
        elif sample < 0.2:
            parent[key] = deepcopy(rng.choice(STRUCTURES))
        elif sample < 0.3:
            other, name = rng.choice(entries)
            parent[key] = deepcopy(other[name])
        elif sample < 0.35 and isinstance(parent, dict):
            parent[choose_value(rng)] = parent.pop(key)
        elif isinstance(old, list | dict):
            parent[key] = _mutate_container(rng, old)
        else:
            parent[key] = mutate_text(rng, str(old)) if sample < 0.5 else choose_value(rng, str(old))
    return tree


def insert_extreme_numbers(rng, tree):
    """Copy `tree` with some numbers set to extremes. The result is often valid, so it passes the parser."""
    tree = deepcopy(tree)
    groups = {}
    for parent, key in iter_entries(tree):
        if _NUMBER.fullmatch(str(parent[key])):
            groups.setdefault(key if isinstance(parent, dict) else id(parent), []).append((parent, key))
    for group in rng.sample(list(groups.values()), min(len(groups), rng.choice((1, 1, 2)))):
        number = rng.choice(EXTREMES)
        for parent, key in rng.choice((group, [rng.choice(group)])):
            parent[key] = number
    return tree


def _mutate_container(rng, old):
    if isinstance(old, list) and rng.random() < 0.5:
        return deepcopy(rng.choice((old[:1], old[:-1], old[::-1], old + old[-1:], old * 8)))
    number = rng.choice(NUMBERS)
    for parent, key in list(iter_entries(old)):
        if _NUMBER.fullmatch(str(parent[key])):
            parent[key] = number
    return old
