"""Input helpers that use the mouse, touch or the keyboard, according to `page.device`."""

import json

from playwright.sync_api import expect


def press_control(control):
    if control.page.device == "keyboard":
        control.press("Space" if control.get_attribute("type") in ("radio", "checkbox") else "Enter")
    elif control.page.device == "touch":
        control.tap()
    else:
        control.click()


def find_button(container, name):
    return container.get_by_role("button", name=name, exact=True)


def wait_until_idle(figure):
    expect(figure).not_to_have_attribute("aria-busy", "true")


def click_graph(container, *nodes, graph_index=0):
    """Click or tap the canvas: on a node, or on the edge between two, nearer the second."""
    graph_element = container.locator(".graph").nth(graph_index)
    panel, frame = (
        json.loads(graph_element.get_attribute("data-picture")),
        graph_element.locator(".graph-frame"),
    )
    expect(frame.locator("canvas").first).to_be_attached()
    positions = {name: complex(x, y) for name, _, x, y, *_ in panel["nodes"]}
    point = (
        (0.45 * positions[nodes[0]] + 0.55 * positions[nodes[-1]])
        * frame.bounding_box()["width"]
        / panel["size"][0]
    )
    (frame.tap if container.page.device == "touch" else frame.click)(
        position={"x": point.real, "y": point.imag}
    )


def select_nodes(figure, *nodes):
    """Act on a node or a message of a figure: on the canvas, or by keyboard in its table."""
    if figure.page.device == "keyboard":
        if figure.locator(".as-table").first.get_attribute("open") is None:
            press_control(figure.locator(".as-table summary").first)
        press_control(
            figure.locator(
                f'[data-from="{nodes[0]}"][data-to="{nodes[1]}"]'
                if nodes[1:]
                else f'[data-node="{nodes[0]}"]'
            ).first
        )
    else:
        click_graph(figure, *nodes)
    wait_until_idle(figure)


def submit_form(form, name):
    token = form.locator("[name=token]")
    previous_token = token.get_attribute("value")
    press_control(find_button(form, name))
    expect(token).not_to_have_attribute("value", previous_token)
    return form.get_by_role("status")


def enter_answer(form, answer):
    """Enter `answer`, a list of the values that the form submits, for any type of answer key."""
    on_canvas = form.page.device != "keyboard"
    if form.locator("[data-drawing]").count():
        while (
            find_button(form, "Add a factor").count()
            and (remove_buttons := form.locator("[data-remove-factor]:visible")).count()
        ):
            press_control(remove_buttons.first)
        for row in dict.fromkeys(edge.partition(":")[0] for edge in answer):
            press_control(find_button(form, "Add a factor"))
            for name in (edge.partition(":")[2] for edge in answer if edge.startswith(f"{row}:")):
                click_graph(form, name) if on_canvas else press_control(
                    form.locator(f'[value="{row}:{name}"]')
                )
    elif (selects := form.get_by_role("combobox")).count():
        clickable = on_canvas and form.locator("[data-sequence]").count() and len(set(answer)) == len(answer)
        for select, value in zip(selects.all(), answer, strict=True):
            select.select_option("" if clickable else value)
        for value in answer if clickable else ():
            click_graph(form, *value.split(" → "))
    elif (textboxes := form.get_by_role("textbox")).count():
        for field, value in zip(textboxes.all(), answer, strict=True):
            field.fill(value)
    else:
        for field in form.locator("[name=answer]").all():
            value = field.get_attribute("value")
            if field.is_checked() != (value in answer) and (
                value in answer or field.get_attribute("type") == "checkbox"
            ):
                click_graph(form, *value.split(" → ")) if on_canvas and field.get_attribute(
                    "data-pick"
                ) == "" else press_control(field)
