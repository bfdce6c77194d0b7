"""Simulated students that submit answers continuously, including during server failures."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count

import httpx2 as httpx

from tests.pages import ExerciseClient, get_exported_attempts
from tests.servers import wait_until


class Student:
    def __init__(self, client):
        self.client, self.exercise, self.answer_counter = client, ExerciseClient(client, "double"), count(1)
        self.acknowledged, self.refused = [], []

    def submit_wrong_answer(self):
        """Return whether the answer was acknowledged. A response must grade it or report it as not saved."""
        answer = str(next(self.answer_counter))
        try:
            response = self.exercise.send("check", answer)
        except httpx.TransportError:  # in a browser, the page's script reports this error
            return False
        if response.status_code == 200:
            assert "Not yet" in response.text
            self.acknowledged.append(answer)
        else:
            assert (response.status_code, response.headers["Tutor-Refused"]) == (503, "database-unavailable")
            assert "not saved" in response.text
            self.refused.append(answer)
        return response.status_code == 200

    def find_lost_answers(self):
        return set(self.acknowledged) - {attempt["raw"][0] for attempt in get_exported_attempts(self.client)}


@contextmanager
def submit_answers_concurrently(url, student_count=6):
    """Yield students that submit in threads. On exit, assert that every acknowledged answer is stored."""
    stop_event = threading.Event()

    def submit_until_stopped(student):
        while not stop_event.is_set():
            if not student.submit_wrong_answer():
                stop_event.wait(0.02)

    with ExitStack() as stack, ThreadPoolExecutor(student_count) as pool:
        clients = [httpx.Client(base_url=url, trust_env=False, timeout=30) for _ in range(student_count)]
        students = [Student(stack.enter_context(client)) for client in clients]
        futures = [pool.submit(submit_until_stopped, student) for student in students]
        try:
            wait_for_progress(students)
            yield students
        finally:
            stop_event.set()
            for future in futures:
                future.result()
        assert [student.find_lost_answers() for student in students] == [set()] * student_count


def wait_for_progress(students):
    """Wait until every student has three more acknowledged answers."""
    target_counts = [(student, len(student.acknowledged) + 3) for student in students]
    wait_until(
        lambda: all(len(student.acknowledged) >= target_count for student, target_count in target_counts)
    )
