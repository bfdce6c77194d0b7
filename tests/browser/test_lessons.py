"""Complete every bundled lesson, with a wrong answer before each correct one."""

import re
from itertools import chain, cycle, permutations, product

import pytest
from playwright.sync_api import expect

from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.services.practice import generate_problem, get_initial_seed
from tests.browser.input_devices import enter_answer, find_button, press_control, submit_form, wait_until_idle

LESSONS = {lesson.id: lesson for lesson in load_course(BUNDLED_COURSE_DIRECTORY).iter_lessons()}


def find_wrong_answer(answer_key):
    correct_answer = answer_key.get_correct_answer()
    if answer_key.template_name == "numbers":
        candidates = [[repr(value) for value in mistake.values] for mistake in answer_key.mistakes] + [
            ["12345"] * len(correct_answer)
        ]
    elif answer_key.template_name == "configuration":
        candidates = map(list, product(*answer_key.states.values()))
    elif answer_key.template_name == "sequence":
        repeated = (
            [] if answer_key.kind == "elimination-order" else [[correct_answer[0]] * len(correct_answer)]
        )
        candidates = chain([correct_answer[::-1]], repeated, map(list, permutations(correct_answer)))
    else:
        candidates = (
            [correct_answer[:1]]
            if answer_key.template_name == "graph"
            else [[item.key] for item in answer_key.items]
        )
    return next(answer for answer in candidates if not answer_key.grade_answer(answer).correct)


def operate_figure(figure):
    if find_button(figure, "Step").count():
        status = figure.get_by_role("status")
        for name, step in (
            ("Step", 1),
            ("Back", 0),
            ("Run", figure.locator("[data-steps]").get_attribute("data-steps")),
        ):
            press_control(find_button(figure, name))
            expect(status).to_have_text(re.compile(rf"^Step {step}\b"))
    for select in figure.get_by_role("combobox").all()[:1]:
        select.select_option(index=1)
        wait_until_idle(figure)
    for slider in figure.locator("[type=range][data-action]").all()[:1]:
        slider.press("ArrowRight")
        wait_until_idle(figure)
    expect(figure.get_by_role("alert")).to_be_empty()


def pytest_generate_tests(metafunc):
    """Assign devices to lessons round-robin by default, which keeps the suite within ten minutes."""
    if "lesson_id" in metafunc.fixturenames:
        devices = ("mouse", "touch", "keyboard")
        cases = (
            product(LESSONS, devices)
            if metafunc.config.getoption("every_device")
            else zip(LESSONS, cycle(devices))
        )
        metafunc.parametrize(("lesson_id", "device"), list(cases))


def test_lesson_can_be_completed(lesson_id, device, open_page, course_url, audit_page):
    lesson, page = LESSONS[lesson_id], open_page(f"{course_url}/lessons/{lesson_id}", device)
    while (collapsed := page.locator(":is(.step, .proof, .outcome):not([open]) > summary:visible")).count():
        press_control(collapsed.first)
    figures = page.locator("figure")  # by role, every later action would search the whole page again
    expect(page.get_by_role("figure")).to_have_count(figures.count())
    for figure in figures.all():
        operate_figure(figure)
    for exercise_id, exercise in lesson.exercises.items():
        form = page.locator(f'form[id="{exercise_id}"]')
        seed = get_initial_seed(form.locator("[name=sitting]").get_attribute("value"))
        answer_key = generate_problem(
            lesson, exercise_id, f"{seed} 0" if exercise.depends_on_seed else ""
        ).answer_key
        enter_answer(form, find_wrong_answer(answer_key))
        expect(submit_form(form, "Check")).to_have_text(re.compile("^Not yet"))
        if find_button(form, "Hint").count():
            submit_form(form, "Hint")
        enter_answer(form, answer_key.get_correct_answer())
        expect(submit_form(form, "Check")).to_have_text(re.compile("^Correct"))
    audit_page(page)
    page.goto(f"{course_url}/progress")
    expect(
        page.get_by_text(f"{len(lesson.exercises)} of {len(lesson.exercises)} exercises solved")
    ).to_be_visible()


@pytest.mark.parametrize("device", ["mouse", "touch", "keyboard"])
def test_second_press_after_the_swap_does_nothing(device, open_page, sample_url):
    page = open_page(sample_url, device)
    form, verbs = page.locator("form#double"), []
    page.on("request", lambda request: verbs.extend(re.findall(r"do=([\w+]+)", request.post_data or "")))
    for name, expected_text, request_count in (
        ("Hint", "Add it to itself", 1),
        ("Show the answer", "Worked answer", 2),
    ):
        find_button(form, name).scroll_into_view_if_needed()
        box = find_button(form, name).bounding_box()
        submit_form(form, name)
        expect(form).to_contain_text(expected_text)
        if device == "keyboard":
            expect(form.locator(":focus")).to_have_count(1)
            page.keyboard.press("Enter")
        else:
            page.mouse.click(box["x"] + box["width"] - 3, box["y"] + box["height"] / 2)
        expect(form).to_contain_text(expected_text)  # also delivers the pending request events
        assert len(verbs) == request_count
    submit_form(form, "Check")
    assert verbs == ["hint+1", "hint+2", "check"]


@pytest.mark.parametrize("device", ["mouse", "touch", "keyboard"])
def test_non_lesson_pages_are_accessible(device, open_page, course_url, audit_page):
    page = open_page(course_url + "/", device)
    for path in ("/", "/glossary", "/search?q=message", "/progress", "/sheet?lesson=sum-product", "/revise"):
        page.goto(course_url + path)
        audit_page(page)
    press_control(find_button(page, "Start a practice test"))
    expect(page.get_by_text("Score: 0 of 10")).to_be_visible()
    audit_page(page)
