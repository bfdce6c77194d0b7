"""The exercise framework: problems, answer keys, grading, mistakes and mastery, as pure functions."""
