// The chart's annotations: labels, the scale bar, and a legend of the visible items.
import { addCircle, addLine, drawText, fillPath, setFont, strokePath } from "../common/canvas.js";
import { formatMetres } from "../common/format.js";
import { getTickStep } from "../common/math.js";
import { COLOURS, getVehicleColour } from "../common/theme.js";
import {
  addOutline,
  ARROW_OUTLINE,
  drawEstimateMarker,
  drawLossMarker,
  drawNoiseSourceMarker,
  fillBody,
} from "./symbols.js";
/** @typedef {import("./chart.js").RenderPass} RenderPass */
/** @typedef {import("../common/canvas.js").Context2D} Context2D */
/** @typedef {(context: Context2D, x: number, y: number) => void} Swatch */

const MAX_LABEL_COUNT = 100;
const ROW_HEIGHT_PX = 17;
const VEHICLE_COLOUR = getVehicleColour(0, 1);

/** @param {string} colour @returns {Swatch} */
const makePatchSwatch = (colour, alpha = 1) => (context, x, y) => {
  context.rect(x - 8, y - 5, 16, 10);
  fillPath(context, colour, alpha);
};

/** @param {string} colour @param {number[]} dashes @returns {Swatch} */
const makeLineSwatch = (colour, dashes) => (context, x, y) => {
  addLine(context, x - 10, y, 20, 0);
  strokePath(context, colour, 1.2, 1, dashes);
};

/** @param {string} colour @returns {Swatch} */
const makeBodySwatch = (colour) => (context, x, y) => {
  makeLineSwatch(colour, [])(context, x, y);
  context.beginPath();
  addOutline(context, ARROW_OUTLINE, x + 4, y, 90, 12);
  fillBody(context, colour);
};

/** @type {Record<string, Swatch>} */
const SWATCHES = {
  "vehicle": makeBodySwatch(VEHICLE_COLOUR),
  "believed position": (context, x, y) => {
    addOutline(context, ARROW_OUTLINE, x, y, 90, 12);
    strokePath(context, VEHICLE_COLOUR, 1.1);
  },
  "target": makeBodySwatch(COLOURS.target),
  "believed target": (context, x, y) => drawEstimateMarker(context, x, y, VEHICLE_COLOUR),
  "believed leader": (context, x, y) => drawEstimateMarker(context, x, y, VEHICLE_COLOUR),
  "goal": (context, x, y) => {
    addCircle(context, x, y, 6);
    strokePath(context, COLOURS.target, 1, 0.7);
  },
  "route": makeLineSwatch(COLOURS.mutedText, [4, 4]),
  "sonar": (context, x, y) => {
    context.moveTo(x - 7, y);
    context.arc(x - 7, y, 14, -0.5, 0.5);
    fillPath(context, VEHICLE_COLOUR, 0.25);
  },
  "packet delivered": (context, x, y) => {
    makeLineSwatch(COLOURS.delivered, [])(context, x, y);
    context.beginPath();
    addCircle(context, x + 8, y, 2.4);
    fillPath(context, COLOURS.delivered);
  },
  "packet lost": (context, x, y) => {
    makeLineSwatch(COLOURS.lost, [5, 3, 5, 9])(context, x, y);
    drawLossMarker(context, x + 7, y);
  },
  "search grid": makePatchSwatch(COLOURS.grid, 0.4),
  "swept": makePatchSwatch(COLOURS.swept, 0.25),
  "search area": makeLineSwatch(COLOURS.mutedText, [8, 3, 2, 3]),
  "survey area": makeLineSwatch(COLOURS.mutedText, [8, 3, 2, 3]),
  "noise source": (context, x, y) => drawNoiseSourceMarker(context, x, y, 3),
  "obstacle": makePatchSwatch(COLOURS.obstacle),
  "land": makePatchSwatch(COLOURS.land),
  "shallows": makePatchSwatch("#7eb6dc", 0.6),
};

/**
 * Draws each label at the first free position beside its marker, in order of priority. Omits a
 * label that has no free position.
 * @param {RenderPass} pass
 */
export function drawLabels({ context, labels }) {
  const visibleLabels = labels.sort((a, b) => a.priority - b.priority).slice(0, MAX_LABEL_COUNT);
  const occupiedBoxes = visibleLabels.map(({ x, y }) => ({ left: x - 4, right: x + 4, y }));
  for (const { text, x, y, colour, priority, offset } of visibleLabels) {
    setFont(context, priority < 2 ? 11.5 : 10.5, priority < 2 ? 600 : 500);
    const width = context.measureText(text).width;
    const candidates = [-0.8, 0.8, 0].flatMap((verticalFactor) =>
      [x + offset, x - offset - width].map((left) => ({
        left,
        right: left + width,
        y: y + verticalFactor * offset,
      }))
    );
    const freeBox = candidates.find((candidate) =>
      occupiedBoxes.every((other) =>
        other.left > candidate.right || other.right < candidate.left ||
        Math.abs(other.y - candidate.y) > 11
      )
    );
    if (!freeBox) continue;
    occupiedBoxes.push(freeBox);
    drawText(context, text, freeBox.left, freeBox.y, { colour, outlined: true });
  }
}

/**
 * Draws the legend and the scale bar in the bottom right corner.
 * @param {RenderPass} pass
 */
export function drawLegend({ context, camera, legendItems }) {
  const names = Object.keys(SWATCHES).filter((name) => legendItems.has(name));
  const width = 146;
  const height = ROW_HEIGHT_PX * names.length + 44;
  const left = camera.width - width - 10.5;
  const top = camera.height - height - 22.5;
  context.beginPath();
  context.rect(left, top, width, height);
  fillPath(context, "#fff");
  strokePath(context, COLOURS.border);
  setFont(context);
  names.forEach((name, row) => {
    context.beginPath();
    SWATCHES[name](context, left + 19, top + 14 + ROW_HEIGHT_PX * row);
    drawText(context, name, left + 37, top + 14.5 + ROW_HEIGHT_PX * row, { colour: COLOURS.text });
  });

  const bar_m = getTickStep(50 * camera.pixel_m);
  const length = bar_m / camera.pixel_m;
  const x = left + 10;
  const y = top + height - 10;
  context.beginPath();
  addLine(context, x, y - 5, 0, 5);
  context.lineTo(x + length, y);
  context.lineTo(x + length, y - 5);
  strokePath(context, COLOURS.text, 1.2);
  drawText(context, formatMetres(bar_m), x + length / 2, y - 10, {
    colour: COLOURS.text,
    align: "center",
  });
}
