// Draws raster panels. Each byte is a pixel: 0 for background, 1 for foreground and 2 for highlighted.
import { getPalette } from "./canvas.js";

export function drawRasters(root = document) {
  for (const canvas of root.querySelectorAll("canvas[data-pixels]")) {
    const { card, ink, bad } = getPalette(canvas.parentElement);
    const colors = [card, ink, bad].map((color) => [...color.match(/\d+/g).slice(0, 3).map(Number), 255]);
    const image = new ImageData(canvas.width, canvas.height);
    for (const [index, byte] of [...atob(canvas.dataset.pixels)].entries()) {
      image.data.set(colors[byte.charCodeAt(0)], 4 * index);
    }
    canvas.getContext("2d").putImageData(image, 0, 0);
  }
}
