"""Deliver the outbox of grades through LTI Assignment and Grade Services.

A platform keeps the score with the latest timestamp. This is the time of the change, and a retry reuses it,
so neither a slow request nor the end of an outage can replace a newer grade, even one typed into the LMS.

Canvas counts each score as a new submission, dated on arrival, unless told otherwise. So a score carries the
time of the student's work, and only the first score of that work is a new submission.
"""

import logging
import threading
import time
from datetime import datetime, timedelta
from typing import NamedTuple, override

import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.service_connector import ServiceConnector
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from ..db import accounts, assignments, lms, passback
from ..db.assignments import Assignment
from ..db.database import Database
from ..db.lms import Platform, ToolKeyPair
from ..db.passback import OutboxRow
from ..services.practice import get_current_time
from ..services.scoring import Gradebook
from .messages import SCORE_SCOPE
from .platforms import LmsHttpSession, build_registration, get_or_create_tool_key

POLL_INTERVAL_SECONDS = 1.0  # an idle worker only reads one index
LEASE_DURATION = timedelta(minutes=1)  # exceeds the timeouts of a token request and a score request
MAX_RETRY_DELAY = timedelta(minutes=15)
TOKEN_EXPIRY_MARGIN_SECONDS = 60
TIMESTAMP_RESOLUTION = timedelta(seconds=1)  # Moodle compares whole seconds

NEWER_GRADE_MESSAGE = "The LMS kept a grade that is as new as this one, or newer. Check it there."
CANVAS_SUBMISSION_CLAIM = "https://canvas.instructure.com/lti/submission"  # other platforms ignore it
CANVAS_ATTEMPT_LIMIT_ERROR = "maximum number of allowed attempts"

log = logging.getLogger("factortutor")


class ScoreSubmission(NamedTuple):
    """The content and the destination of one score request."""

    platform: Platform
    line_item_url: str
    lms_user_id: str
    score: float
    max_score: float
    timestamp: datetime
    submitted_at: datetime | None  # None if the student has only overrides
    is_new_submission: bool


class DeliveryFailure(NamedTuple):
    """A failed delivery. With `is_platform_wide`, the platform's other grades would fail too."""

    message: str
    is_platform_wide: bool = False


class _CachingConnector(ServiceConnector):
    """A connector that caches one platform's access token until shortly before it expires."""

    def __init__(self, platform: Platform, key: ToolKeyPair, session: LmsHttpSession) -> None:
        super().__init__(build_registration(platform, key), session)
        self.platform = platform
        self.access_token = ""
        self.token_deadline = 0.0  # on the monotonic clock

    @override
    def _get_cached_access_token(self, scope_key: str) -> str | None:
        return self.access_token if time.monotonic() < self.token_deadline else None

    @override
    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self.access_token = access_token
        self.token_deadline = time.monotonic() + float(expires_in) - TOKEN_EXPIRY_MARGIN_SECONDS


class GradePassbackWorker:
    """A background thread in each server process. Workers share the outbox by leasing its rows."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._session = LmsHttpSession()
        self._connectors: dict[str, _CachingConnector] = {}
        self._stop_event = threading.Event()
        self._thread = threading.Thread(target=self._poll_outbox, name="grade-passback", daemon=True)

    def start(self) -> None:
        """Start polling the outbox."""
        self._thread.start()

    def stop(self) -> None:
        """Stop polling. A request that outlasts the join timeout is sent again when its lease ends."""
        self._stop_event.set()
        self._thread.join(5)

    def _poll_outbox(self) -> None:
        with self._session:
            while not self._stop_event.wait(POLL_INTERVAL_SECONDS):
                try:
                    while not self._stop_event.is_set() and self.deliver_next_grade():
                        pass
                except SQLAlchemyError:  # requests and the health check report the database
                    continue
                except Exception:
                    log.exception("A grade could not be sent to the LMS")

    def deliver_next_grade(self) -> bool:
        """Process the row that has been due longest, and return whether there was one."""
        with self.database.open_connection() as connection:
            if not passback.has_ready_rows(connection, get_current_time()):
                return False
        with self.database.begin_transaction() as connection:
            now = get_current_time()
            lease_end = now + LEASE_DURATION
            row = passback.lease_next_row(connection, now, lease_end)
            if not row:
                return False
            submission = _prepare_score_submission(connection, row, lease_end)
            if not submission:
                return True
        failure = self._send_score(submission)
        with self.database.begin_transaction() as connection:
            _record_delivery_result(connection, row, lease_end, submission, failure)
        if failure and failure.message != row.error:
            log.warning("A grade was not delivered to %s: %s", submission.platform.name, failure.message)
        return True

    def _get_connector(self, platform: Platform) -> _CachingConnector:
        """Return the cached connector, or a new one if the platform's registration has changed."""
        connector = self._connectors.get(platform.id)
        if not connector or connector.platform != platform:
            connector = _CachingConnector(platform, get_or_create_tool_key(self.database), self._session)
            self._connectors[platform.id] = connector
        return connector

    def _send_score(self, submission: ScoreSubmission) -> DeliveryFailure | None:
        connector = self._get_connector(submission.platform)
        grade = _build_grade(submission)
        service = AssignmentsGradesService(
            connector, {"scope": [SCORE_SCOPE], "lineitem": submission.line_item_url}
        )
        try:
            service.put_grade(grade)
        except LtiServiceException as error:
            if error.response.status_code == 401:
                connector.token_deadline = 0
            if submission.is_new_submission and CANVAS_ATTEMPT_LIMIT_ERROR in error.response.text:
                # Canvas has a submission already, for example from a request whose reply was lost.
                return self._send_score(submission._replace(is_new_submission=False))
            return _classify_delivery_failure(error.response)
        except requests.TooManyRedirects:
            return DeliveryFailure("The LMS answered with a redirection. Its address may have changed.")
        except requests.JSONDecodeError:
            return DeliveryFailure("The LMS answered with a page instead of a receipt.")
        except requests.RequestException:
            return DeliveryFailure("The LMS could not be reached.", is_platform_wide=True)
        except LookupError, TypeError, ValueError:
            return DeliveryFailure("The LMS gave no usable access token.", is_platform_wide=True)
        return None


def _build_grade(submission: ScoreSubmission) -> Grade:
    grade = Grade().set_user_id(submission.lms_user_id)
    grade.set_timestamp(submission.timestamp.isoformat(timespec="milliseconds"))
    grade.set_score_given(submission.score).set_score_maximum(submission.max_score)
    grade.set_activity_progress("Completed" if submission.score >= submission.max_score else "Submitted")
    grade.set_grading_progress("FullyGraded")  # platforms ignore the score with any other value
    grade.set_extra_claims({CANVAS_SUBMISSION_CLAIM: {"new_submission": submission.is_new_submission}})
    if submission.submitted_at:
        grade.set_submitted_at(submission.submitted_at.isoformat(timespec="milliseconds"))
    return grade


def _classify_delivery_failure(response: requests.Response) -> DeliveryFailure:
    status = response.status_code
    if status in (429, 502, 503, 504):
        return DeliveryFailure(f"The LMS is down or busy (HTTP {status}).", is_platform_wide=True)
    if "authorization" not in response.request.headers:
        return DeliveryFailure(
            f"The LMS gave this site no permission to send grades (HTTP {status}).", is_platform_wide=True
        )
    if status == 409 or (
        status == 400 and "before last updated timestamp" in response.text
    ):  # the latter is Canvas
        return DeliveryFailure(NEWER_GRADE_MESSAGE)
    if status in (404, 410):
        return DeliveryFailure(f"The LMS no longer has this activity, or this student (HTTP {status}).")
    return DeliveryFailure(f"The LMS refused a grade (HTTP {status}). The student may have left its course.")


def _prepare_score_submission(
    connection: Connection, row: OutboxRow, lease_end: datetime
) -> ScoreSubmission | None:
    """Return the current score with its timestamp, or release the lease if there is nothing to send."""
    line_item = passback.get_line_item(connection, row.line_item_id)
    assignment = assignments.get_assignment(connection, line_item.assignment_id)
    account = accounts.get_account(connection, row.account_id)
    platform = lms.get_class_platform(connection, assignment.class_id) if assignment else None
    user_id = lms.get_lms_user_id(connection, row.account_id)
    if not (assignment and account and platform and user_id) or assignment.withdrawn or not assignment.points:
        passback.release_lease(connection, row, lease_end, due=None, error=None)
        return None
    if account.removed:  # the student may be readmitted
        passback.release_lease(connection, row, lease_end, due=get_current_time() + MAX_RETRY_DELAY)
        return None

    gradebook = Gradebook(connection, [assignment], account.id)
    score = gradebook.get_total_score(assignment, account.id)
    if row.timestamp and (score, assignment.points) == (row.score, row.max_score):
        timestamp = row.timestamp
        needs_delivery = not row.delivered_at or row.delivered_at < row.timestamp
    else:
        # A platform may date a grade by its arrival, so the next one must be later than that too.
        lower_bounds = [
            earlier + TIMESTAMP_RESOLUTION for earlier in (row.timestamp, row.delivered_at) if earlier
        ]
        timestamp = max([row.changed_at, *lower_bounds])
        needs_delivery = bool(row.timestamp) or gradebook.has_started(assignment, account.id)
    if not needs_delivery:
        passback.release_lease(connection, row, lease_end, due=None, error=None)
        return None

    passback.update_outbox_row(connection, row, score=score, maximum=assignment.points, stamp=timestamp)
    submitted_at = _get_submission_time(connection, gradebook, assignment, account.id)
    return ScoreSubmission(
        platform=platform,
        line_item_url=line_item.url,
        lms_user_id=user_id,
        score=score,
        max_score=assignment.points,
        timestamp=timestamp,
        submitted_at=submitted_at,
        is_new_submission=submitted_at is not None and not row.has_submission,
    )


def _get_submission_time(
    connection: Connection, gradebook: Gradebook, assignment: Assignment, account_id: str
) -> datetime | None:
    """Return when the student last solved a problem, or else last attempted one."""
    scores = [gradebook.get_item_score(assignment, item, account_id) for item in assignment.items]
    solve_times = [score.solved_at for score in scores if score.solved_at]
    if solve_times:
        return max(solve_times)
    return passback.get_last_attempt_time(connection, [item.id for item in assignment.items], account_id)


def _record_delivery_result(
    connection: Connection,
    row: OutboxRow,
    lease_end: datetime,
    submission: ScoreSubmission,
    failure: DeliveryFailure | None,
) -> None:
    """Release the lease, and schedule a retry with exponential backoff after a failure."""
    now = get_current_time()
    if not failure:
        if submission.is_new_submission:
            passback.update_outbox_row(connection, row, submitted=True)
        delivered_at = max(now, submission.timestamp)
        passback.release_lease(
            connection, row, lease_end, due=None, tries=0, error=None, delivered=delivered_at
        )
        return
    retry_time = now + min(TIMESTAMP_RESOLUTION * 2 ** min(row.failure_count, 20), MAX_RETRY_DELAY)
    if failure.is_platform_wide:
        passback.postpone_platform_rows(connection, submission.platform.id, now, retry_time, failure.message)
    # This row is retried after the platform's others, in case the failure is specific to it.
    due = None if failure.message == NEWER_GRADE_MESSAGE else retry_time + TIMESTAMP_RESOLUTION / 10
    passback.release_lease(
        connection, row, lease_end, due, tries=row.failure_count + 1, tried=now, error=failure.message
    )
