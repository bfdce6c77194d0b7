"""Reference solvers for moralizing a Bayesian network."""

import re
from itertools import combinations


def moralize(problem):
    text = re.sub(r"[_{}]|\\text", "", problem.prompt.rpartition("has the arrows")[2])
    edges = re.findall(r"\$(\w+) \\to (\w+)\$", text)

    def format_selection(pairs):
        labels = {f"Join {a} and {b}" for pair in pairs for a, b in (pair, pair[::-1])}
        return [item.key for item in problem.answer_key.items if item.plain in labels]

    coparent_pairs = [(a, b) for (a, child), (b, other) in combinations(edges, 2) if child == other]
    sibling_pairs = [(a, b) for (parent, a), (other, b) in combinations(edges, 2) if parent == other]
    grandparent_pairs = [(a, c) for a, b in edges for middle, c in edges if b == middle]
    correct = format_selection(edges + coparent_pairs)
    added = [key for key in correct if key not in format_selection(edges)]
    yield None, correct
    yield "did-not-marry-the-parents", format_selection(edges)
    if added:
        yield "did-not-marry-the-parents", [key for key in correct if key != added[-1]]
        yield "left-out-the-arrows", added
    if set(format_selection(sibling_pairs)) - set(correct):
        yield "married-the-children", format_selection(edges + sibling_pairs)
        yield "married-the-children", format_selection(edges + coparent_pairs + sibling_pairs)
    yield "joined-a-grandparent", format_selection(edges + coparent_pairs + grandparent_pairs)
