"""The submissions that scores create in Canvas."""

from datetime import UTC, datetime, timedelta

import pytest

from factortutor.db import attempts, tables
from factortutor.db.passback import enqueue_grade_update
from tests.lti.test_passback import GradedAssignment
from tests.pages import ExerciseClient
from tests.servers import wait_until

pytestmark = pytest.mark.slow


class CanvasSubmissions:
    """The rules of Canvas's scores controller. `times` has the submission time of each attempt used."""

    def __init__(self, lms, attempt_limit):
        self.attempt_limit, self.times, self.lost_reply_count = attempt_limit, [], 0
        self.lms, lms.before_score = lms, self.receive_score

    def receive_score(self, score):
        self.lms.error_body = ""
        if score.get("https://canvas.instructure.com/lti/submission", {}).get("new_submission", True):
            if len(self.times) >= self.attempt_limit:
                self.lms.error_body = "The maximum number of allowed attempts has been reached"
                return 422
            submitted_at = score.get("submission", {}).get("submittedAt")
            self.times.append(datetime.fromisoformat(submitted_at) if submitted_at else datetime.now(UTC))
        if self.lost_reply_count:
            self.lost_reply_count -= 1
            return 504
        return None


def test_regrade_and_override_add_no_submission_and_keep_its_time(lti_each_database):
    graded = GradedAssignment(lti_each_database)
    canvas = CanvasSubmissions(graded.lms, attempt_limit=10)
    graded.override_score(0.5)
    assert (graded.wait_for_score(), canvas.times) == (0.5, [])
    graded.override_score(None)
    graded.solve_problem()
    assert graded.wait_for_score() == 1
    (attempt,) = lti_each_database.list_rows(tables.attempts)
    with lti_each_database.database.begin_transaction() as connection:
        attempts.insert_grading_result(connection, attempt.id, 0, None, datetime.now(UTC))
        enqueue_grade_update(connection, graded.assignment.id)
    assert graded.wait_for_score() == 0
    graded.override_score(1)
    assert graded.wait_for_score() == 1
    (submission_time,) = canvas.times
    assert timedelta(0) <= attempt.created - submission_time < timedelta(milliseconds=1)
    assert {
        datetime.fromisoformat(score["submission"]["submittedAt"]) for score in graded.lms.posted_scores[-3:]
    } == {submission_time}


def test_scores_arrive_after_a_lost_reply_used_the_only_attempt(lti):
    graded = GradedAssignment(lti)
    canvas = CanvasSubmissions(graded.lms, attempt_limit=1)
    canvas.lost_reply_count = 1
    ExerciseClient(graded.browser, "problem.2", f"/assignments/{graded.assignment.id}").check(1)
    wait_until(lambda: graded.lms.score("ada") == 0, 15)
    graded.solve_problem()
    assert (graded.wait_for_score(), graded.undelivered, len(canvas.times)) == (1, (0, ""), 1)
