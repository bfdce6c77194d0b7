// The playground's uploads, gallery, downloads and keyboard shortcuts. Every edit is a controller action.
import "./board.js";
import { recoverLinkedModel } from "./draft-recovery.js";
import { getController } from "./figure.js";
import { changeZoom, resetZoom, revealNodes } from "./graph-viewport.js";
import { moveInHistory, openSnapshot, replacesModel, startHistory } from "./playground-history.js";
import { sendRequest } from "./requests.js";
import { showModels } from "./saved-models.js";

const MAX_MODEL_BYTES = 1_000_000;
const MAX_IMAGE_SIDE_PX = 8000;

const figure = document.querySelector(".playground");
const gallery = document.querySelector(".gallery");
const controller = getController(figure);

/** Return the URL of `link` at the current step, which the controller fills in only once its queue is empty. */
function getUrlAtStep(link) {
  const url = new URL(link.href);
  url.searchParams.set("step", controller.step);
  return url.href;
}

figure.addEventListener("acted", ({ detail: action }) => {
  if (action[0] === "share") {
    const url = getUrlAtStep(figure.querySelector(".shared [data-copy]"));
    Object.assign(figure.querySelector("[data-shared]"), { value: url }).select();
  } else figure.querySelector(".shared").replaceChildren();
  if (action[0] === "download") saveFile(action.fileName);
  if (Array.isArray(action)) {
    const isNewModel = replacesModel(action);
    if (isNewModel) resetZoom();
    revealNodes({ isNewView: isNewModel || action[0] === "tab" || action[0] === "method" });
  }
  if (document.activeElement === document.body) figure.focus({ preventScroll: true });
});

/** Upload `file`, truncated to MAX_MODEL_BYTES + 1, which is enough for the server to reject an oversized one. */
function uploadFile(file) {
  if (!file) return;
  controller.push(Object.assign(["open", file.name], { more: { content: file.slice(0, MAX_MODEL_BYTES + 1) } }));
}

figure.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  uploadFile(target.files[0]);
  target.value = "";
});
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  uploadFile(event.dataTransfer.files[0]);
});

/** Return an object URL for a PNG of the SVG at `svgUrl`. */
async function renderPng(svgUrl) {
  const image = Object.assign(new Image(), { src: svgUrl });
  await image.decode();
  const scale = Math.min(3, MAX_IMAGE_SIDE_PX / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  const context = canvas.getContext("2d");
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return URL.createObjectURL(await canvas.convertToBlob());
}

/** Download the menu's file called `fileName`, for the model on screen. */
async function saveFile(fileName) {
  try {
    const url = getUrlAtStep(figure.querySelector(`.menu [download="${fileName}"]`));
    const href = fileName.endsWith(".png") ? await renderPng(url) : url;
    Object.assign(document.createElement("a"), { href, download: fileName }).click();
  } catch {
    figure.querySelector("[role=alert]").textContent =
      "That file could not be made. Try again, or take another format.";
  }
}

document.addEventListener("click", (event) => {
  const { dataset = {}, download } = event.target.closest("button, a") ?? {};
  if (!event.target.closest(".menu summary")) figure.querySelector(".menu")?.removeAttribute("open");
  if (dataset.history) moveInHistory(dataset.history);
  if (dataset.zoom) changeZoom(dataset.zoom);
  if ("savedModels" in dataset) showModels(openSnapshot);
  if ("gallery" in dataset) {
    gallery.showModal();
    if (!gallery.querySelector("ul"))
      sendRequest("GET", gallery.dataset.url, gallery, gallery.querySelector("[data-exhibits]"), { swap: "innerHTML" });
  }
  if (dataset.exhibit) {
    gallery.close();
    controller.push(JSON.parse(dataset.exhibit));
  }
  if (download && event.target.closest(".menu")) {
    event.preventDefault(); // the link is out of date until any unsent YAML has been accepted
    controller.push(Object.assign(["download"], { fileName: download }));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") figure.querySelector(".menu")?.removeAttribute("open");
  if (event.target.matches("input, textarea") || document.querySelector("dialog[open]")) return;
  const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
  if (key === "z" || key === "y") moveInHistory(key === "y" || event.shiftKey ? "redo" : "undo");
  else if (event.key === "Delete") figure.querySelector("[data-remove]")?.click();
  else return;
  event.preventDefault();
});

revealNodes({ isNewView: true });
startHistory(await recoverLinkedModel());
