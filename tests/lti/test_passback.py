"""Delivery of grades to the LMS."""

import threading
import time
from dataclasses import replace
from datetime import timedelta

import pytest

from factortutor.db import accounts, assignments, classes, learners, lms, lti_tables, passback
from factortutor.lti.passback import NEWER_GRADE_MESSAGE
from factortutor.services.practice import get_current_time
from tests.lti.lms import INSTRUCTOR, LEARNER
from tests.pages import ExerciseClient
from tests.servers import wait_until

pytestmark = pytest.mark.slow


class GradedAssignment:
    """A linked assignment of two points, which Ada has launched."""

    def __init__(self, lti):
        self.lti, self.lms, self.item = lti, lti.lms, lti.select_content("grade:sample")
        self.browser = lti.launch("ada", LEARNER, item=self.item)
        with lti.database.open_connection() as connection:
            self.assignment = assignments.get_assignment(connection, self.item["custom"]["assignment"])
            (self.ada,) = accounts.list_students(connection, self.assignment.class_id)

    def solve_problem(self, browser=None):
        exercise = ExerciseClient(browser or self.browser, "problem.2", f"/assignments/{self.assignment.id}")
        assert "Correct" in exercise.check(2 * exercise.n).status

    def override_score(self, points):
        with self.lti.database.begin_transaction() as connection:
            override = assignments.ScoreOverride(points, "Marked on paper", "Grace", get_current_time())
            assignments.insert_override(connection, self.assignment.items[0].id, self.ada.id, override)

    def update_assignment(self, **values):
        with self.lti.database.begin_transaction() as connection:
            assignments.save_assignment(connection, replace(self.assignment, **values), get_current_time())

    @property
    def undelivered(self):
        with self.lti.database.open_connection() as connection:
            return passback.summarize_undelivered_grades(connection, self.assignment.class_id)

    def wait_for_score(self):
        """Wait until the outbox is empty, and return Ada's score in the LMS."""
        wait_until(lambda: not any(row.due or row.held for row in self.lti.list_rows(lti_tables.grades)), 15)
        return self.lms.score("ada")


def test_exactly_the_score_changes_are_delivered(lti_each_database):
    graded = GradedAssignment(lti_each_database)
    lti_each_database.launch("bob", LEARNER, item=graded.item)
    graded.solve_problem(lti_each_database.launch("grace", INSTRUCTOR, item=graded.item))
    graded.solve_problem()
    assert graded.wait_for_score() == 1
    graded.update_assignment(title="Renamed")
    assert graded.wait_for_score() == 1
    graded.update_assignment(due=get_current_time() - timedelta(hours=1), late_days=1, late_percent=50)
    assert graded.wait_for_score() == 0.5
    with lti_each_database.database.begin_transaction() as connection:
        assignments.set_extension(
            connection, graded.assignment.id, graded.ada.id, get_current_time() + timedelta(days=1)
        )
    assert graded.wait_for_score() == 1
    graded.override_score(1)
    assert graded.wait_for_score() == 2
    sent = [(row["userId"], row["scoreGiven"], row["scoreMaximum"]) for row in graded.lms.posted_scores]
    assert sent == [("ada", score, 2) for score in (1, 0.5, 1, 2)]
    assert graded.undelivered == (0, "")


def test_grade_survives_an_outage_and_a_restart(lti_each_database):
    graded = GradedAssignment(lti_each_database)
    graded.lms.before_score = lambda score: 503
    graded.solve_problem()
    wait_until(lambda: graded.undelivered == (1, "The LMS is down or busy (HTTP 503)."))
    lti_each_database.stop()
    graded.lms.before_score = lambda score: None
    lti_each_database.start()
    assert (graded.wait_for_score(), graded.undelivered) == (1, (0, ""))
    assert len({row["timestamp"] for row in graded.lms.posted_scores}) == 1 < len(graded.lms.posted_scores)


def test_slow_delivery_cannot_replace_a_newer_grade(lti_each_database, monkeypatch):
    """The first replica's lease ends while its request is blocked, and the second delivers first."""
    monkeypatch.setattr("factortutor.lti.passback.LEASE_DURATION", timedelta(seconds=1))
    graded, unblock_request = GradedAssignment(lti_each_database), threading.Event()
    lti_each_database.start_replica()
    graded.lms.before_score = lambda score: score["scoreGiven"] == 0.25 and unblock_request.wait(8) and None
    graded.override_score(0.25)
    wait_until(lambda: graded.lms.posted_scores)
    graded.override_score(0.75)
    assert graded.wait_for_score() == 0.75
    unblock_request.set()
    wait_until(lambda: graded.lms.statuses == [200, 409])
    time.sleep(0.2)  # lets the first replica process the response
    assert (graded.lms.score("ada"), graded.undelivered) == (0.75, (0, ""))
    assert [row["scoreGiven"] for row in graded.lms.posted_scores] == [0.25, 0.75]


def test_change_during_a_delivery_is_sent_after_it(lti_each_database):
    graded = GradedAssignment(lti_each_database)
    lti_each_database.start_replica()
    graded.lms.before_score = lambda score: graded.override_score(0) if score["scoreGiven"] else None
    graded.override_score(1)
    assert graded.wait_for_score() == 0
    assert [row["scoreGiven"] for row in graded.lms.posted_scores] == [1, 0]


def test_grade_entered_in_the_lms_during_an_outage_is_kept(lti):
    graded = GradedAssignment(lti)

    def fail_once(score):
        graded.lms.gradebook["c1", "ada"] = {"scoreGiven": 1.5, "second": int(time.time())}
        graded.lms.before_score = lambda score: None
        return 500

    graded.lms.before_score = fail_once
    graded.solve_problem()
    assert (graded.wait_for_score(), graded.undelivered, len(graded.lms.posted_scores)) == (
        1.5,
        (1, NEWER_GRADE_MESSAGE),
        2,
    )
    graded.override_score(1)
    assert (graded.wait_for_score(), graded.undelivered) == (2, (0, ""))


def test_rejected_grade_does_not_block_other_students(lti):
    graded = GradedAssignment(lti)
    graded.lms.before_score = lambda score: score["userId"] == "ada" and 307
    graded.solve_problem()
    graded.solve_problem(lti.launch("bob", LEARNER, item=graded.item))
    wait_until(lambda: graded.lms.score("bob") == 1 and graded.undelivered.grade_count == 1)
    assert "redirection" in graded.undelivered.latest_error


def test_platform_outage_postpones_all_grades_after_one_request(lti_each_database):
    graded = GradedAssignment(lti_each_database)
    graded.solve_problem(lti_each_database.launch("bob", LEARNER, item=graded.item))
    graded.solve_problem()
    graded.wait_for_score()
    graded.lms.posted_scores, graded.lms.before_score = [], lambda score: 503
    graded.update_assignment(items=graded.assignment.items[1:])
    wait_until(lambda: all(row.error for row in lti_each_database.list_rows(lti_tables.grades)))
    assert (len(graded.lms.posted_scores), graded.undelivered.grade_count) == (1, 2)


def test_earlier_score_is_sent_once_its_line_item_is_linked(lti):
    item = lti.select_content("grade:sample")
    ada = lti.launch("ada", LEARNER, item={"custom": item["custom"]})
    exercise = ExerciseClient(ada, "problem.2", f"/assignments/{item['custom']['assignment']}")
    exercise.check(2 * exercise.n)
    lti.launch("grace", INSTRUCTOR, item=item)
    wait_until(lambda: lti.lms.score("ada") == 1)


def test_erasure_deletes_the_lti_rows_of_a_student_and_a_class(lti_each_database):
    graded = GradedAssignment(lti_each_database)
    graded.solve_problem()
    graded.wait_for_score()
    with lti_each_database.database.begin_transaction() as connection:
        learners.delete_owners_and_their_work(connection, [graded.ada.id])
        assert lms.get_lms_user_id(connection, graded.ada.id) is None
    assert lti_each_database.list_rows(lti_tables.grades) == []
    with lti_each_database.database.begin_transaction() as connection:
        classes.delete_class(connection, graded.assignment.class_id)
    assert (
        lti_each_database.list_rows(lti_tables.courses)
        == lti_each_database.list_rows(lti_tables.columns)
        == []
    )
