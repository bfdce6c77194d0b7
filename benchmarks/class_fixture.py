"""Creates a class with a term's attempts by direct inserts, in either database."""

import os
import random
import secrets
from contextlib import closing, contextmanager
from datetime import timedelta
from itertools import count
from typing import NamedTuple

import psycopg
from sqlalchemy import make_url, text

from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.db import accounts, assignments, classes, tables
from factortutor.db.assignments import Assignment, AssignmentItem
from factortutor.db.database import Database
from factortutor.exercises.base import compute_json_digest
from factortutor.services import accounts as account_service
from factortutor.services import passwords
from factortutor.services.practice import generate_problem, get_current_time

PASSWORD = "a password for benchmarks"
VARIANTS = 4


def get_database_factories(directory):
    """Return context managers that create a database: SQLite, and PostgreSQL if a server is configured."""

    @contextmanager
    def create_sqlite_database():
        yield f"sqlite:///{directory}/{secrets.token_hex(4)}.sqlite"

    @contextmanager
    def create_postgresql_database():
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {(name := 'factortutor_benchmark_' + secrets.token_hex(4))}")
            try:
                yield make_url(server).set(database=name).render_as_string(hide_password=False)
            finally:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")

    server = os.environ.get("FACTORTUTOR_TEST_POSTGRES")
    return {"SQLite": create_sqlite_database} | ({"PostgreSQL": create_postgresql_database} if server else {})


class ClassFixture(NamedTuple):
    course_class: classes.CourseClass
    instructor: str  # a cookie
    students: list[str]  # the cookie of student number k
    assignment: Assignment


def _generate_variants(course):
    """Return some stored problems for each exercise, with their correct and named wrong answers."""
    variants = {}
    for lesson in course.iter_lessons():
        for name, exercise in lesson.exercises.items():
            for seed in range(VARIANTS if exercise.is_randomized else 1):
                problem = generate_problem(lesson, name, str(seed))
                answer_key = problem.answer_key
                wrong_answers = [
                    (
                        [f"{value:.4g}" for value in mistake.values]
                        if hasattr(mistake, "values")
                        else list(mistake.keys),
                        mistake.id,
                    )
                    for mistake in getattr(answer_key, "mistakes", ())
                ]
                wrong_answers += (
                    [([option.key], option.mistake) for option in answer_key.items if not option.correct]
                    if answer_key.kind == "choice"
                    else []
                )
                wrong_answers.append((["1"] * len(answer_key.get_correct_answer()), None))
                variant = (
                    lesson.revisions[name],
                    compute_json_digest(problem.stored_data),
                    problem.stored_data,
                    answer_key.get_correct_answer(),
                    wrong_answers,
                )
                variants.setdefault(f"{lesson.id}/{name}", []).append(variant)
    return variants


def create_class_fixture(url, students, attempts):
    course, rng, password_hash = (
        load_course(BUNDLED_COURSE_DIRECTORY),
        random.Random(0),
        passwords.hash_new_password(PASSWORD),
    )
    variants, started_at = (
        _generate_variants(course) if attempts else {},
        get_current_time() - timedelta(days=90),
    )
    lesson = course.sources["sum-product"].lesson
    items = [
        AssignmentItem(compute_json_digest(name), f"{lesson.id}/{name}", 2, None)
        for name, exercise in lesson.exercises.items()
        if exercise.has_random_values
    ]
    with closing(Database(url)) as database:
        database.apply_migrations()
        with database.begin_transaction() as connection:
            instructor = accounts.create_account(
                connection, None, "instructor", "The instructor", password_hash, started_at
            )
            course_class = classes.insert_class(
                connection, "Digital Communications", "Europe/Lisbon", instructor.id, started_at
            )
            due = get_current_time() + timedelta(days=3)
            assignment = Assignment(
                compute_json_digest("one"),
                course_class.id,
                "Homework 1",
                started_at,
                due,
                2,
                50,
                False,
                items,
            )
            assignments.save_assignment(connection, assignment, started_at)
            student_accounts = [
                accounts.create_account(
                    connection, course_class.id, str(k), f"Student {k}", password_hash, started_at
                )
                for k in range(students)
            ]
            cookies = [account_service.start_session(connection, account.id) for account in student_accounts]
            fixture = ClassFixture(
                course_class, account_service.start_session(connection, instructor.id), cookies, assignment
            )
            bodies = {key: body for item in variants.values() for _, key, body, *_ in item}
            for key, body in bodies.items():
                connection.execute(tables.problems.insert(), {"id": key, "body": body})
        numbers, exercises, assigned = count(1), list(variants), {item.exercise: item.id for item in items}
        attempt_count = 0
        while (
            attempt_count < attempts
        ):  # students take turns, as they do in life, so nobody's rows lie together
            rows = {name: [] for name in ("sittings", "assigned", "attempts", "verdicts")}
            while len(rows["attempts"]) < min(20_000, attempts - attempt_count):
                k, exercise, instance_id = (
                    rng.randrange(students),
                    rng.choice(exercises),
                    rng.randbytes(16).hex(),
                )
                revision, problem, _, correct_answer, wrong_answers = rng.choice(variants[exercise])
                time = started_at + timedelta(days=90) * (attempt_count + len(rows["attempts"])) / attempts
                rows["sittings"].append(
                    {
                        "id": instance_id,
                        "learner_id": compute_json_digest(cookies[k]),
                        "exercise": exercise,
                        "revision": revision,
                    }
                    | {"problem_id": problem, "position": 0, "created": time}
                )
                if exercise in assigned and rng.random() < 0.5:
                    rows["assigned"].append(
                        {
                            "sitting_id": instance_id,
                            "item_id": assigned[exercise],
                            "account_id": student_accounts[k].id,
                        }
                    )
                for _ in range(3):
                    raw, mistake = (
                        (correct_answer, None)
                        if (solved := rng.random() < 0.5)
                        else rng.choice(wrong_answers)
                    )
                    key = next(numbers)
                    rows["attempts"].append(
                        {"id": key, "sitting_id": instance_id, "token": str(key), "raw": raw, "hints": 0}
                        | {"revealed": False, "created": time}
                    )
                    rows["verdicts"].append(
                        {"attempt_id": key, "score": float(solved), "mistake": mistake, "created": time}
                    )
                    if solved:
                        break
            with database.begin_transaction() as connection:
                for name, values in rows.items():
                    if values:
                        connection.execute(tables.metadata.tables[name].insert(), values)
            attempt_count += len(rows["attempts"])
        if not database.is_sqlite:
            with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                connection.execute(text("SELECT setval('attempts_id_seq', :last)"), {"last": next(numbers)})
                connection.execute(text("VACUUM ANALYZE"))  # as the server would have done over a term
    return fixture
