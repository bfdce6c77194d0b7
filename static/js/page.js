// Behavior shared by all pages: the theme, glossary cards, copy links, printing and navigation.
import { printGraphs, restyleGraphs } from "./graph.js";
import { drawPlots } from "./plot.js";
import { drawRasters } from "./raster.js";
import { sendRequest } from "./requests.js";
import { updateScrollBoxes } from "./scroll-boxes.js";

const root = document.documentElement;
const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
const termCard = document.querySelector(".term-card");

function addClickListener(selector, handler) {
  document.addEventListener("click", (event) => {
    const element = event.target.closest(selector);
    if (element && !event.ctrlKey && !event.metaKey && !event.shiftKey) handler(element, event);
  });
}

function setTheme(theme) {
  root.dataset.theme = theme;
  restyleGraphs();
  drawPlots();
  drawRasters();
}

addClickListener("[data-theme-switch]", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : darkSchemeQuery.matches;
  setTheme(isDark ? "light" : "dark");
  localStorage.setItem("theme", root.dataset.theme);
});
darkSchemeQuery.addEventListener("change", () => setTheme(root.dataset.theme ?? ""));

addClickListener("[data-term]", async (link, event) => {
  event.preventDefault();
  const entry = termCard.querySelector("[data-entry]");
  const anchorBounds = (termCard.contains(link) ? termCard : link).getBoundingClientRect();
  if (!termCard.contains(link)) entry.replaceChildren();
  await sendRequest("GET", link.dataset.term, termCard, entry, { swap: "innerHTML" });
  if (!termCard.matches(":popover-open")) {
    termCard.showPopover({ source: link });
    const left = Math.max(8, Math.min(anchorBounds.left, root.clientWidth - termCard.offsetWidth - 8));
    const opensBelow =
      anchorBounds.bottom + termCard.offsetHeight + 16 < innerHeight || anchorBounds.top < termCard.offsetHeight + 16;
    termCard.style.left = `${left + scrollX}px`;
    termCard.style.top = `${(opensBelow ? anchorBounds.bottom + 6 : anchorBounds.top - termCard.offsetHeight - 6) + scrollY}px`;
    termCard.addEventListener("toggle", function restoreFocus({ newState }) {
      if (newState === "open") return;
      termCard.removeEventListener("toggle", restoreFocus);
      if (termCard.contains(document.activeElement) || document.activeElement === document.body)
        link.focus({ preventScroll: true });
    });
  }
  termCard.focus({ preventScroll: true });
  updateScrollBoxes();
});

// Without the Clipboard API, as over plain HTTP, the link is followed, which puts it in the address bar.
addClickListener("[data-copy]", async (link, event) => {
  if (!navigator.clipboard) return;
  event.preventDefault();
  try {
    await navigator.clipboard.writeText(link.href);
  } catch {
    return location.assign(link.href);
  }
  link.dataset.words ??= link.textContent;
  link.textContent = "Link copied";
  setTimeout(() => link.replaceChildren(link.dataset.words ?? link.textContent), 2000);
});

addClickListener("[data-confirm]", (button, event) => confirm(button.dataset.confirm) || event.preventDefault());

for (const select of document.querySelectorAll("[data-own-zone]")) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  if ([...select.options].some(({ value }) => value === timeZone)) select.value = timeZone;
}

// A page restored from the back/forward cache may predate an answer or a sign-out, so reload it.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  root.style.visibility = "hidden";
  location.reload();
});

addClickListener("[data-print]", () => print());

// An expanded step hides its own summary, so move the focus to the next one.
addClickListener(".step > summary", (summary) => {
  const step = summary.parentElement;
  setTimeout(() => {
    const focusTarget =
      step.querySelector(".step > summary:not(:scope > summary)") ?? Object.assign(step, { tabIndex: -1 });
    focusTarget.focus({ preventScroll: true });
  });
});

let stateBeforePrint;
addEventListener("beforeprint", () => {
  stateBeforePrint = {
    theme: root.dataset.theme ?? "",
    closedDetails: [...document.querySelectorAll(":is(.step, .proof, .outcome):not([open])")],
  };
  for (const details of stateBeforePrint.closedDetails) details.open = true;
  setTheme("light");
  printGraphs();
});
addEventListener("afterprint", () => {
  for (const details of stateBeforePrint.closedDetails) details.open = false;
  setTheme(stateBeforePrint.theme);
});

for (const time of document.querySelectorAll("time")) {
  const timeFormat = "clock" in time.dataset ? { hour: "2-digit", minute: "2-digit" } : {};
  time.textContent = new Date(time.dateTime).toLocaleString("en-GB", { day: "numeric", month: "long", ...timeFormat });
}

const lessonLink = document.querySelector(".course-nav [aria-current]");
lessonLink?.closest(".course-nav").scrollTo(0, lessonLink.offsetTop - innerHeight / 2);

const headings = [...document.querySelectorAll("main h2[id]")];
const headingObserver = new IntersectionObserver(
  () => {
    const current = headings.findLast((heading) => heading.getBoundingClientRect().top < innerHeight / 3);
    for (const link of document.querySelectorAll(".contents a")) {
      link.ariaCurrent = link.getAttribute("href") === `#${current?.id}` ? "location" : null;
    }
  },
  { rootMargin: "100000px 0px -67% 0px" },
);
for (const heading of headings) headingObserver.observe(heading);
