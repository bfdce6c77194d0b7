// Draws plot panels with Chart.js, which is fetched when the first one appears.
import { getPalette } from "./canvas.js";
import {
  exponentsPlugin,
  FONT_FAMILY,
  FONT_SIZE_PX,
  formatFont,
  formatMinusSigns,
  marksPlugin,
  rangesPlugin,
} from "./plot-layers.js";

const MARKERS = { accent: "circle", soft: "crossRot", 0: "rect", 1: "triangle", 2: "rectRot", 3: "star" };
const MARKERS_PER_LINE = 5;
const PRESENTATION_SCALE = 1.15; // matches the axis font size to the text in presentation mode

const charts = new Map(); // keyed by the canvas container

const isLine = ({ style }) => style === "line" || style === "dashed";

function formatNumber(value) {
  const isFixedNotation = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e7);
  const rounded = Number(value.toPrecision(6));
  return formatMinusSigns(isFixedNotation ? rounded : rounded.toExponential().replace("+", ""));
}

/** Replace the ticks of `scale` with powers of ten, unless its range contains fewer than two. */
function buildPowerTicks(scale) {
  const [first, last] = [Math.ceil(Math.log10(scale.min) - 1e-9), Math.floor(Math.log10(scale.max) + 1e-9)];
  scale.hasPowerTicks = last > first;
  if (!scale.hasPowerTicks) return;
  const stride = Math.ceil((last - first) / (scale.isHorizontal() ? 6 : 8));
  scale.ticks = [];
  for (let power = Math.ceil(first / stride) * stride; power <= last; power += stride) {
    scale.ticks.push({ value: Number(`1e${power}`), power });
  }
}

/** Build the options for an axis that covers `values`. A log axis ends on powers of ten unless `fitToData`. */
function buildAxis({ label, log, low, high, whole, marks }, values, colors, pixelScale, fitToData = false) {
  const plottableValues = [...values, ...marks.map(([position]) => position)].filter(
    (value) => value !== null && (!log || value > 0),
  );
  const [dataMin, dataMax] = [Math.min, Math.max].map((selectExtreme) =>
    plottableValues.length ? plottableValues.reduce((a, b) => selectExtreme(a, b)) : undefined,
  );
  const font = { size: FONT_SIZE_PX * pixelScale };
  const ticks = { color: colors.soft, font, maxRotation: 0, maxTicksLimit: 8, autoSkipPadding: 12 * pixelScale };
  const commonOptions = {
    title: { display: true, text: label, color: colors.ink, font, padding: 2 },
    grid: { color: colors.line, tickLength: 5 * pixelScale, lineWidth: pixelScale },
    border: { color: colors.soft, width: pixelScale },
  };
  if (!log) {
    Object.assign(ticks, { callback: formatNumber }, whole && { precision: 0 });
    return {
      ...commonOptions,
      ticks,
      min: low ?? undefined,
      max: high ?? undefined,
      suggestedMin: dataMin,
      suggestedMax: dataMax,
    };
  }
  // These transparent labels only reserve space. `exponentsPlugin` draws the visible ones.
  Object.assign(ticks, {
    maxTicksLimit: 10,
    autoSkipPadding: 4,
    color: ({ scale }) => (scale.hasPowerTicks ? "transparent" : colors.soft),
    callback: (value, index, allTicks) =>
      "power" in allTicks[index] ? `10${allTicks[index].power}` : formatNumber(value),
  });
  if (fitToData && dataMin < dataMax) [low, high] = [low ?? dataMin, high ?? dataMax];
  const min = low ?? 10 ** Math.floor(Math.log10(Math.min(dataMin ?? 1, (high ?? Infinity) / 1.01)));
  const max = high ?? 10 ** Math.ceil(Math.log10(Math.max(dataMax ?? 1, min * 1.01)));
  return { ...commonOptions, type: "logarithmic", ticks, min, max, afterBuildTicks: buildPowerTicks };
}

function getPointRadius(series, needsMarkers) {
  if (isLine(series)) return needsMarkers ? 3.5 : 0;
  if (series.style === "bound") return 5;
  return series.x.length > 60 ? 1.8 : 3.5;
}

/** Return the style of `series` in the plot and the legend. Lines that differ only in color get markers. */
function getSeriesStyle(series, plot, colors) {
  const { tint, style } = series;
  const color = colors[`tint-${tint}`] ?? colors[tint];
  const needsMarkers = plot.series.some((other) => other.style === style && other.tint !== tint);
  return {
    borderColor: color,
    backgroundColor: style === "bound" || isLine(series) ? colors.card : color,
    borderWidth: 2,
    borderJoinStyle: "round",
    borderDash: style === "dashed" ? [6, 4] : [],
    showLine: isLine(series) || style === "joined",
    pointBorderWidth: 1.5,
    pointRadius: getPointRadius(series, needsMarkers),
    pointStyle: style === "bound" ? "triangle" : MARKERS[tint],
    rotation: style === "bound" ? 180 : 0,
    bandColor: isLine(series) && series.low.length ? color.replace("rgb(", "rgba(").replace(")", ", 0.16)") : undefined,
  };
}

function buildDataset(series, seriesIndex, plot, colors, pixelScale) {
  const { name, x, y } = series;
  const { pointRadius, ...style } = getSeriesStyle(series, plot, colors);
  const markerStride = Math.ceil(x.length / MARKERS_PER_LINE);
  const offset = Math.floor((markerStride * (seriesIndex + 0.5)) / plot.series.length); // so that coincident lines both show
  const isOnReferenceLine = (index) => plot.x.marks.some(([position]) => position === x[index]);
  const isInRange = (value, { low, high }) => value >= (low ?? -Infinity) && value <= (high ?? Infinity);
  const getRadius = (index) => {
    if (!isInRange(x[index], plot.x) || !isInRange(y[index], plot.y)) return 0;
    if (isLine(series) && (y[index - 1] ?? y[index + 1] ?? null) === null) return 2.5; // an isolated point
    if (isOnReferenceLine(index)) return 5;
    return !isLine(series) || index % markerStride === offset ? pointRadius : 0;
  };
  return {
    ...style,
    borderWidth: style.borderWidth * pixelScale,
    borderDash: style.borderDash.map((length) => length * pixelScale),
    pointBorderWidth: style.pointBorderWidth * pixelScale,
    label: name,
    data: y.map((value, index) => ({ x: x[index], y: plot.y.log && value <= 0 ? null : value })),
    pointRadius: x.map((_, index) => getRadius(index) * pixelScale),
    pointBackgroundColor: x.map((_, index) =>
      isOnReferenceLine(index) && isLine(series) ? style.borderColor : style.backgroundColor,
    ),
    pointHoverRadius: 5 * pixelScale,
    clip: (isLine(series) && !x.some((_, index) => getRadius(index)) ? 1 : 6) * pixelScale,
    series,
  };
}

/** Draw a legend symbol of 30 by 14 CSS pixels, at a pixel ratio of 3. */
function drawLegendSymbol(
  canvas,
  { borderColor, backgroundColor, borderDash, showLine, bandColor, ...point },
  hasErrorBars,
) {
  const ctx = canvas.getContext("2d");
  ctx.setTransform(3, 0, 0, 3, 0, 0);
  ctx.clearRect(0, 0, 30, 14);
  Object.assign(ctx, { fillStyle: bandColor ?? "transparent", strokeStyle: borderColor, lineWidth: 2 });
  ctx.fillRect(0, 0, 30, 14);
  ctx.setLineDash(borderDash);
  if (showLine) ctx.stroke(new Path2D("M0 7H30"));
  ctx.setLineDash([]);
  Object.assign(ctx, { fillStyle: backgroundColor, lineWidth: point.pointBorderWidth });
  if (hasErrorBars && !bandColor) ctx.stroke(new Path2D("M15 0V14"));
  globalThis.Chart.helpers.drawPoint(ctx, { ...point, radius: point.pointRadius, borderWidth: 1 }, 15, 7);
}

async function drawPlot(container) {
  // A canvas is not redrawn when its font loads, so wait for the font. On failure, use the fallback font.
  const fontLoaded = document.fonts.load(formatFont(FONT_SIZE_PX)).catch(() => {});
  await Promise.all([import("../vendor/chart.js-4.6.5/chart.umd.min.js"), fontLoaded]);
  const panel = container.closest("[data-plot]");
  if (!container.isConnected || !panel) return;
  const { Chart } = globalThis;
  Object.assign(Chart.defaults.font, { family: FONT_FAMILY, size: FONT_SIZE_PX });
  const [plot, colors] = [JSON.parse(panel.dataset.plot), getPalette(container)];
  const scale = getComputedStyle(container).getPropertyValue("--scale");
  const pixelScale = container.closest(".presenting") ? scale * PRESENTATION_SCALE : 1;
  const collectValues = (...keys) => plot.series.flatMap((series) => keys.flatMap((key) => series[key]));
  const label = ({ dataset, raw }) =>
    `${dataset.label}: ${dataset.series.style === "bound" ? "below " : ""}${formatNumber(raw.y)}`;
  const title = ([{ raw }]) => `${plot.x.label}: ${formatNumber(raw.x)}`;
  const data = {
    datasets: plot.series.map((series, seriesIndex) => buildDataset(series, seriesIndex, plot, colors, pixelScale)),
  };
  const options = {
    animation: false,
    maintainAspectRatio: false,
    events: ["mousemove", "mouseout"], // no touch events, so a swipe scrolls the page
    interaction: { mode: "nearest", intersect: false },
    layout: {
      autoPadding: false,
      padding: { top: (plot.x.marks.length ? 22 : 8) * pixelScale, right: 6 * pixelScale },
    },
    scales: {
      x: buildAxis(plot.x, collectValues("x"), colors, pixelScale, true),
      y: buildAxis(plot.y, collectValues("y", "low", "high"), colors, pixelScale),
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        backgroundColor: colors.ink,
        titleColor: colors.card,
        bodyColor: colors.card,
        titleFont: { size: FONT_SIZE_PX * pixelScale },
        bodyFont: { size: FONT_SIZE_PX * pixelScale },
        displayColors: false,
        callbacks: { title, label },
      },
      ranges: { pixelScale },
      marks: { pixelScale, x: plot.x.marks, y: plot.y.marks, color: colors.soft, outlineColor: colors.card },
      exponents: { pixelScale, color: colors.soft },
    },
  };
  if (charts.has(container)) Object.assign(charts.get(container), { data, options }).update();
  else {
    const canvas = container.appendChild(document.createElement("canvas"));
    charts.set(
      container,
      new Chart(canvas, { type: "scatter", data, options, plugins: [rangesPlugin, marksPlugin, exponentsPlugin] }),
    );
  }
  for (const canvas of panel.querySelectorAll("[data-series]")) {
    const series = plot.series[canvas.dataset.series];
    drawLegendSymbol(canvas, getSeriesStyle(series, plot, colors), series.low.length > 0);
  }
}

export function drawPlots(root = document) {
  for (const [container, chart] of charts) {
    if (container.isConnected) continue;
    chart.destroy();
    charts.delete(container);
  }
  for (const container of root.querySelectorAll(".plot-frame > div")) drawPlot(container);
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-csv]")) return;
  const text = target.dataset.csv.replaceAll("\n", "\r\n");
  // The byte order mark makes Excel decode the file as UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `${target.closest("figure, form").id}.csv` }).click();
  URL.revokeObjectURL(href);
});
