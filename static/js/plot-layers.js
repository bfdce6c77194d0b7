// Chart.js plugins for confidence bands, error bars, reference lines and power-of-ten tick labels.

export const FONT_FAMILY = '"Source Sans 3", sans-serif';
export const FONT_SIZE_PX = 13;
export const formatFont = (size) => `${size}px ${FONT_FAMILY}`;
export const formatMinusSigns = (text) => String(text).replaceAll("-", "−");

/** Draws bands and error bars. A bound outside the plot, such as zero on a log axis, is clipped and has no cap. */
export const rangesPlugin = {
  id: "ranges",
  beforeDatasetsDraw({ ctx, data, scales, chartArea: area }, _, { pixelScale }) {
    const capHalfWidth = 3 * pixelScale;
    const getPixelY = (value) =>
      scales.y.type === "logarithmic" && value <= 0 ? 1e5 : scales.y.getPixelForValue(value);
    ctx.save();
    ctx.clip(
      new Path2D(
        `M${area.left - capHalfWidth - 1} ${area.top}H${area.right + capHalfWidth + 1}V${area.bottom}H${area.left - capHalfWidth - 1}z`,
      ),
    );
    for (const { series, borderColor, bandColor } of data.datasets) {
      const segments = [[]]; // a missing value breaks a band
      for (const [index, low] of series.low.entries()) {
        const [x, high] = [series.x[index], series.high[index]];
        if ([x, low, high].includes(null)) segments.push([]);
        else segments.at(-1).push([scales.x.getPixelForValue(x), getPixelY(low), getPixelY(high)]);
      }
      Object.assign(ctx, { strokeStyle: borderColor, fillStyle: bandColor, lineWidth: 1.2 * pixelScale });
      for (const segment of segments.filter(({ length }) => length)) {
        const outline = [...segment.map(([x, low]) => [x, low]), ...segment.map(([x, , high]) => [x, high]).reverse()];
        if (bandColor) ctx.fill(new Path2D(`M${outline.join("L")}z`));
        else
          for (const [x, low, high] of segment)
            ctx.stroke(
              new Path2D(
                `M${x} ${high}V${low}m${-capHalfWidth} 0h${2 * capHalfWidth}M${x - capHalfWidth} ${high}h${2 * capHalfWidth}`,
              ),
            );
      }
    }
    ctx.restore();
  },
};

/** Draws labeled reference lines at the `[position, label]` pairs in the options `x` and `y`. */
export const marksPlugin = {
  id: "marks",
  beforeDatasetsDraw({ ctx, scales, chartArea: area }, _, { x = [], y = [], color, outlineColor, pixelScale }) {
    const drawLabel = (label, left, baseline) => {
      ctx.setLineDash([]);
      Object.assign(ctx, { strokeStyle: outlineColor, lineWidth: 3 * pixelScale });
      ctx.strokeText(label, left, baseline);
      ctx.fillText(label, left, baseline);
    };
    const drawDottedLine = (path) => {
      ctx.setLineDash([2 * pixelScale, 3 * pixelScale]);
      Object.assign(ctx, { strokeStyle: color, lineWidth: 1.2 * pixelScale });
      ctx.stroke(new Path2D(path));
    };
    const isWithinScale =
      (scale) =>
      ([position]) =>
        position >= scale.min && position <= scale.max;
    ctx.save();
    Object.assign(ctx, {
      font: formatFont(FONT_SIZE_PX * pixelScale),
      fillStyle: color,
      textAlign: "left",
      textBaseline: "alphabetic",
    });
    for (const [position, label] of y.filter(isWithinScale(scales.y))) {
      const pixelY = scales.y.getPixelForValue(position);
      drawDottedLine(`M${area.left} ${pixelY}H${area.right}`);
      drawLabel(
        label,
        area.right - ctx.measureText(label).width - 4,
        pixelY + (pixelY - area.top < 18 * pixelScale ? 14 : -5) * pixelScale,
      );
    }
    for (const [position, label] of x.filter(isWithinScale(scales.x))) {
      const [pixel, { width }] = [scales.x.getPixelForValue(position), ctx.measureText(label)];
      drawDottedLine(`M${pixel} ${area.top - 3}V${area.bottom}`);
      drawLabel(label, Math.max(area.left, Math.min(pixel - width / 2, area.right - width)), area.top - 8 * pixelScale);
    }
    ctx.restore();
  },
};

/** Draws exponents as small raised digits, because the font lacks some superscript glyphs. */
export const exponentsPlugin = {
  id: "exponents",
  afterDraw({ ctx, scales, chartArea: area }, _, { color, pixelScale }) {
    ctx.save();
    Object.assign(ctx, { fillStyle: color, textAlign: "left", textBaseline: "middle" });
    for (const scale of Object.values(scales).filter(({ hasPowerTicks }) => hasPowerTicks)) {
      ctx.font = formatFont((FONT_SIZE_PX - 3) * pixelScale);
      const widths = scale.ticks.map(({ power }) => ctx.measureText(formatMinusSigns(power)).width);
      for (const [index, { value, power }] of scale.ticks.entries()) {
        const pixel = scale.getPixelForValue(value);
        const [x, y] = scale.isHorizontal()
          ? [pixel - widths[index] / 2 + (FONT_SIZE_PX * pixelScale) / 2, area.bottom + 17 * pixelScale]
          : [area.left - 8 * pixelScale - Math.max(...widths), pixel + 1];
        Object.assign(ctx, { font: formatFont(FONT_SIZE_PX * pixelScale), textAlign: "right" }).fillText("10", x, y);
        Object.assign(ctx, { font: formatFont((FONT_SIZE_PX - 3) * pixelScale), textAlign: "left" }).fillText(
          formatMinusSigns(power),
          x,
          y - 5 * pixelScale,
        );
      }
    }
    ctx.restore();
  },
};
