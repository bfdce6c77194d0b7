// Answer input on the canvas. The form's inputs hold the answer; the canvas displays and updates them.
const EDGE_SEPARATOR = " → ";

function dispatchChange(input) {
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

function getTargetKey({ node, directedEdge }) {
  return directedEdge ? directedEdge.join(EDGE_SEPARATOR) : node;
}

function markSelected(marks, key, tag = "") {
  const directedEdge = key.split(EDGE_SEPARATOR);
  if (directedEdge.length === 1) marks.nodes[key] ??= "picked";
  else if (!marks.arrows.some(([sender, recipient]) => sender === directedEdge[0] && recipient === directedEdge[1]))
    marks.arrows.push([...directedEdge, "picked", tag || "✓"]);
}

/** Create the adapter for checkboxes or radio buttons, one for each node or message. */
function createChoiceInput(inputs) {
  return {
    decorate(_, marks) {
      for (const input of inputs) if (input.checked) markSelected(marks, input.value);
    },
    getClickHandler(hit) {
      const findInput = (key) => inputs.find((input) => input.value === key);
      const input = findInput(getTargetKey(hit)) ?? findInput(hit.directedEdge?.toReversed().join(EDGE_SEPARATOR));
      return input && (() => input.click());
    },
  };
}

/** Create the adapter for an ordered list. A click fills the first empty select, or removes the clicked item. */
function createSequenceInput(selects) {
  return {
    decorate(_, marks) {
      for (const [index, select] of selects.entries())
        if (select.value) markSelected(marks, select.value, String(index + 1));
    },
    getClickHandler(hit) {
      const key = getTargetKey(hit);
      if (!key || ![...selects[0].options].some((option) => option.value === key)) return undefined;
      return () => {
        const values = selects.map((select) => select.value);
        if (values.includes(key)) values.splice(values.indexOf(key), 1);
        else if (values.includes("")) values[values.indexOf("")] = key;
        for (const [index, select] of selects.entries()) select.value = values[index] ?? "";
        dispatchChange(selects[0]);
      };
    },
  };
}

const addedRows = new WeakSet(); // rows drawn as factor nodes even if they have no edge
const selectedRows = new WeakMap(); // for each table, the row of the factor that a clicked variable is connected to

/** Create the adapter for a table with a row for each factor and a checkbox for each edge. */
function createDrawingInput(table) {
  const rows = [...table.querySelectorAll("tbody tr")];
  const getCheckboxes = (row) => [...row.querySelectorAll("input")];
  const getVariableName = (input) => input.value.slice(input.value.indexOf(":") + 1);
  const getFactorName = (row) => `\n${rows.indexOf(row)}`; // cannot collide with a variable name
  const visibleRows = rows.filter((row) => addedRows.has(row) || getCheckboxes(row).some((input) => input.checked));
  const selectRow = (row) => {
    selectedRows.set(table, row);
    dispatchChange(table);
  };
  return {
    decorate(picture, marks) {
      const [width, height] = picture.size;
      for (const row of rows) row.hidden = !visibleRows.includes(row);
      table.querySelector("table").hidden = !visibleRows.length;
      for (const [index, row] of visibleRows.entries()) {
        const x = 24 + ((index + 0.5) * (width - 48)) / Math.max(visibleRows.length, 3);
        picture.nodes.push([getFactorName(row), "factor", x, height - 43, 38, false, String(rows.indexOf(row) + 1)]);
        for (const input of getCheckboxes(row))
          if (input.checked) picture.edges.push([getFactorName(row), getVariableName(input), "plain"]);
        if (row.hasAttribute("data-off")) marks.nodes[getFactorName(row)] = "wrong";
        if (row === selectedRows.get(table)) marks.nodes[getFactorName(row)] = "picked";
      }
    },
    getClickHandler({ node }) {
      const clickedRow = visibleRows.find((row) => getFactorName(row) === node);
      const selectedRow = visibleRows.find((row) => row === selectedRows.get(table));
      if (clickedRow) return () => selectRow(clickedRow);
      if (!node) return undefined;
      return () => {
        const row = selectedRow ?? this.addFactor() ?? visibleRows[0];
        const checkbox = getCheckboxes(row).find((input) => getVariableName(input) === node);
        checkbox.click();
      };
    },
    addFactor() {
      const row = rows.find((candidate) => !visibleRows.includes(candidate));
      if (!row) return undefined;
      addedRows.add(row);
      row.hidden = row.closest("table").hidden = false;
      selectRow(row);
      return row;
    },
    removeFactor(row) {
      for (const input of getCheckboxes(row)) input.checked = false;
      addedRows.delete(row);
      selectRow(undefined);
    },
  };
}

/**
 * Return the canvas adapter for the inputs of `form`, or undefined if they do not use the canvas.
 *
 * `decorate(picture, marks)` adds the current answer to its arguments.
 * `getClickHandler(hit)` returns the function to call for a click on `hit`, if there is one.
 */
export function getAnswerInput(form) {
  const inputs = [...form.querySelectorAll("[data-pick]")];
  const selects = [...form.querySelectorAll("[data-sequence] select")];
  const table = form.querySelector("[data-drawing]");
  if (table) return createDrawingInput(table);
  if (selects.length) return createSequenceInput(selects);
  return inputs.length ? createChoiceInput(inputs) : undefined;
}

document.addEventListener("click", ({ target, detail }) => {
  const table = target.closest("[data-drawing]");
  if (target.closest("[data-add-factor]")) {
    const row = createDrawingInput(table).addFactor();
    if (detail === 0) row?.querySelector("input").focus(); // keyboard activation
  } else if (target.closest("[data-remove-factor]")) {
    createDrawingInput(table).removeFactor(target.closest("tr"));
    table.querySelector("[data-add-factor]").focus();
  } else if (table && target.matches("input")) {
    addedRows.add(target.closest("tr"));
    selectedRows.set(table, target.closest("tr"));
  }
});
