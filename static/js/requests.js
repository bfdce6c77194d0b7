// Configures htmx to report each failure in the alert of the component that sent the request.
import htmx from "../vendor/htmx-4.0.2/htmx.esm.min.js";

export { htmx };

const UNREACHABLE_MESSAGE =
  "The server could not be reached, so that was not done. Check your connection and try again.";

function setAlert(source, text) {
  const alert = source.closest("[data-speaks]")?.querySelector("[role=alert]");
  if (alert) alert.textContent = text;
}

// Cookies may be blocked in an LMS frame, so the page provides a sign-in token.
const signInToken = document.querySelector("meta[name=launch]")?.content;
document.addEventListener("htmx:config:request", (event) => {
  if (signInToken) event.detail.ctx.request.headers["Tutor-Sign-In"] = signInToken;
});

document.addEventListener("htmx:before:request", (event) => setAlert(event.target, ""));

document.addEventListener("htmx:after:request", (event) => {
  const { response, text } = event.detail.ctx;
  const isRejected = response.headers.has("Tutor-Refused");
  if (!isRejected && response.status < 400) return;
  event.preventDefault(); // skip the swap to preserve the user's input
  const reason = new DOMParser().parseFromString(text, "text/html").body.textContent;
  setAlert(
    event.target,
    isRejected ? reason : `The request failed (${response.status}), so that was not done. Try again.`,
  );
});

document.addEventListener("htmx:error", (event) => setAlert(event.target, UNREACHABLE_MESSAGE));

/** Send a request and swap the response into `target`. Resolves to whether the swap happened. */
export async function sendRequest(method, url, source, target, options = {}) {
  let swapped = false;
  const recordSwap = (event) => {
    swapped ||= event.target === source;
  };
  source.addEventListener("htmx:after:swap", recordSwap);
  await htmx.ajax(method, url, { source, target, swap: "innerMorph", ...options });
  source.removeEventListener("htmx:after:swap", recordSwap);
  return swapped;
}
