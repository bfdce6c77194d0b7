// Guards against submissions that the user did not intend.

// The reply to a first click can move an exercise's buttons before the second click lands.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail > 1 && event.target.closest('.exercise button[name="do"]:not([value="check"])')) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

// When the reply removes the focused button, the focus goes to the text that replaces it, or to Check.
document.addEventListener(
  "submit",
  ({ target: form, submitter }) => {
    if (!form.matches(".exercise") || submitter !== document.activeElement) return;
    const { id } = submitter;
    const restoreFocus = () => {
      if (document.activeElement !== document.body) return;
      (document.getElementById(id) ?? form.querySelector('[value="check"]')).focus({ preventScroll: true });
    };
    form.addEventListener("htmx:after:swap", restoreFocus, { once: true });
  },
  { capture: true },
);

// Overwriting another editor's changes takes a separate, explicit choice for each conflict.
document.addEventListener("htmx:after:request", (event) => {
  const token = event.detail.ctx.response.headers.get("Tutor-Conflict");
  const label = event.target.querySelector?.("[data-overwrite]");
  if (!token || !label) return;
  Object.assign(label.querySelector("input"), { value: token, checked: false });
  label.hidden = false;
});
