import re

import pytest
from playwright.sync_api import expect

from tests.browser.input_devices import find_button, press_control
from tests.conftest import SAMPLE_DIRECTORY
from tests.servers import run_server

PASSWORD = "correct horse battery"


def follow_link(page, name):
    press_control(page.get_by_role("link", name=name, exact=True).first)


def fill_and_submit(page, button_name, **fields):
    expect(find_button(page, button_name).first).to_be_visible()
    for label, value in fields.items():
        page.get_by_label(re.compile(label.replace("_", " "), re.I)).first.fill(value)
    press_control(find_button(page, button_name).first)


@pytest.mark.parametrize("device", ["keyboard", "touch"])
def test_class_workflow_from_setup_link_to_grade_export(open_page, audit_page, tmp_path, device):
    with run_server("--data", tmp_path, "--lessons", SAMPLE_DIRECTORY) as server:
        server.stdout.readline()
        instructor = open_page(server.stdout.readline().split()[-1], device)
        audit_page(instructor)
        fill_and_submit(instructor, "Make my account", your_name="Ada", user_name="ada", password=PASSWORD)
        fill_and_submit(instructor, "Make the class", title="Signals")
        join_code = instructor.locator(".code").inner_text()
        follow_link(instructor, "Assignments")
        follow_link(instructor, "New assignment")
        fill_and_submit(instructor, "Assign it", title="Draft", due="2199-01-01T23:59")
        expect(instructor.get_by_role("alert").first).to_contain_text("Tick 1 to")
        press_control(instructor.get_by_text("1. A sample lesson"))
        for name in ("Exercise 1", "Exercise 3"):
            press_control(instructor.get_by_role("checkbox", name=name))
        audit_page(instructor)
        fill_and_submit(instructor, "Assign it", points_for_exercise_3="3")
        expect(instructor.get_by_text("1 exercise with fixed numbers")).to_be_visible()
        follow_link(instructor, "Edit")
        expect(find_button(instructor, "Save")).to_be_visible()
        other_tab = instructor.context.new_page()
        other_tab.device = device
        other_tab.goto(instructor.url)
        fill_and_submit(other_tab, "Save", title="Week one")
        expect(other_tab.get_by_text("Saved.")).to_be_visible()
        other_tab.close()
        overwrite = instructor.get_by_role("checkbox", name="Replace their values")
        expect(overwrite).to_be_hidden()
        fill_and_submit(instructor, "Save", title="Week 1")
        expect(instructor.get_by_role("alert").first).to_contain_text("Title: Week one.")
        expect(instructor.get_by_label("Title")).to_have_value("Week 1")
        press_control(overwrite)
        fill_and_submit(instructor, "Save")
        expect(instructor.get_by_text("Saved.")).to_be_visible()
        follow_link(instructor, "Overview")

        student = open_page(f"{server.url}/join", device)
        fill_and_submit(student, "Continue", code=join_code.lower())
        fill_and_submit(
            student, "Join", your_name="Sam", student_number="1001", choose_a_password="aaaaaaaaaaaa"
        )
        expect(student.get_by_role("alert").first).to_contain_text("too easy")
        audit_page(student)
        fill_and_submit(student, "Join", choose_a_password=PASSWORD)
        follow_link(student, "Week 1")
        problem = student.get_by_role("form", name="Problem 2")
        n = int(re.search(r"twice (\d+)", problem.text_content())[1])
        fill_and_submit(problem, "Check", answer=str(n * n))
        expect(problem).to_contain_text("2 attempts left")
        expect(instructor.locator(".findings").first).to_contain_text(f"Squared: {n * n}")
        audit_page(instructor)
        fill_and_submit(problem, "Check", answer=str(2 * n))
        expect(student.locator(".score")).to_contain_text("Score: 3 of 4")
        audit_page(student)

        for name in ("Exercise 3", "Assignments", "Week 1", "Settings", "Students", "Sam"):
            follow_link(instructor, name)
            expect(instructor.locator("h1")).to_contain_text(re.compile(f"{name}|1 student"))
            audit_page(instructor)
        fill_and_submit(instructor, "Set", points_for_problem_1="0.5", reason_for_problem_1="Good working")
        expect(instructor.get_by_text("The score is saved.")).to_be_visible()
        press_control(instructor.get_by_text("The problem with their numbers"))
        expect(instructor.get_by_text(f"twice {n}")).to_be_visible()
        instructor.once("dialog", lambda dialog: dialog.accept())
        press_control(find_button(instructor, "Reset password"))
        student.goto(instructor.locator(".secret").inner_text())
        fill_and_submit(student, "Set it and sign in", choose_a_password="another long password")
        expect(student.get_by_text("3.5 of 4 points")).to_be_visible()
        audit_page(student)
        press_control(find_button(student, "Sign out"))
        expect(student.get_by_role("link", name="Sign in")).to_be_visible()
        follow_link(instructor, "Grades")
        with instructor.expect_download() as download:
            press_control(find_button(instructor, "Download the grades"))
        assert download.value.path().read_text().endswith("1001,Sam,3.5\n")
        audit_page(instructor)
