import "./erase.js";
import "./figure.js";
import { drawGraphs } from "./graph.js";
import "./page.js";
import { drawPlots } from "./plot.js";
import "./present.js";
import { drawRasters } from "./raster.js";
import { updateScrollBoxes } from "./scroll-boxes.js";
import "./submissions.js";

function renderComponent(element) {
  const component = element.closest?.("[data-speaks]") ?? document;
  drawGraphs(component);
  drawPlots(component);
  drawRasters(component);
  updateScrollBoxes(component);
}

document.addEventListener("htmx:after:swap", ({ target }) => renderComponent(target));
document.addEventListener("change", ({ target }) => target.closest(".exercise") && renderComponent(target));
renderComponent(document);
