from datetime import UTC, datetime, timedelta

from factortutor.exercises.mastery import FirstAttempt, compute_mastery_status

START_TIME = datetime(2027, 1, 1, tzinfo=UTC)


def compute_status(*attempts):
    """Each attempt is (day, problem digest, whether it is correct unaided)."""
    return compute_mastery_status(
        FirstAttempt(START_TIME + timedelta(days=day, seconds=index), digest, is_correct)
        for index, (day, digest, is_correct) in enumerate(attempts)
    )


MASTERING_ATTEMPTS = [(0, "a", True), (0, "b", True), (0, "c", True)]


def test_three_consecutive_unaided_answers_master_skill():
    assert not compute_status(*MASTERING_ATTEMPTS[:2]).is_mastered
    assert compute_status(*MASTERING_ATTEMPTS).is_mastered


def test_repeated_problem_counts_once():
    assert compute_status((0, "a", True), (0, "a", True), (1, "a", True)).streak == 1


def test_incorrect_answer_resets_status():
    assert compute_status(*MASTERING_ATTEMPTS[:2], (0, "x", False), MASTERING_ATTEMPTS[2]).streak == 1
    assert not compute_status(*MASTERING_ATTEMPTS, (5, "x", False)).is_mastered


def test_review_intervals_grow_and_ignore_early_practice():
    attempts, days = list(MASTERING_ATTEMPTS), []
    for index in range(4):
        days.append((compute_status(*attempts).next_review_time - START_TIME).days)
        attempts += [(days[-1] - 0.5, f"early {index}", True), (days[-1], f"due {index}", True)]
    assert days == [1, 4, 11, 25]
