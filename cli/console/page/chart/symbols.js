// The symbols for bodies and estimates, shared by the chart and its legend.
import { addCircle, addLine, fillPath, strokePath } from "../common/canvas.js";
import { COLOURS } from "../common/theme.js";
/** @typedef {import("../common/canvas.js").Context2D} Context2D */

// An outline is a flat list of (forward, starboard) coordinates for a body of length 1.
export const ARROW_OUTLINE = [0.6, 0, -0.4, 0.36, -0.2, 0, -0.4, -0.36];
const HALF_HULL_OUTLINE = [
  [0.5, 0],
  [0.47, 0.04],
  [0.4, 0.06],
  [-0.25, 0.06],
  [-0.4, 0.03],
  [-0.44, 0.1],
  [-0.5, 0.1],
  [-0.5, 0],
];
export const HULL_OUTLINE = [
  ...HALF_HULL_OUTLINE,
  ...HALF_HULL_OUTLINE.map(([forward, starboard]) => [forward, -starboard]).reverse(),
].flat();

/**
 * Adds `outline` to the path, scaled to `length`, rotated to `heading_deg` and centred on (`x`,
 * `y`).
 * @param {Context2D} context @param {number[]} outline @param {number} x @param {number} y
 * @param {number} heading_deg @param {number} length
 */
export function addOutline(context, outline, x, y, heading_deg, length) {
  const sine = length * Math.sin(heading_deg * Math.PI / 180);
  const cosine = length * Math.cos(heading_deg * Math.PI / 180);
  context.moveTo(x + outline[0] * sine, y - outline[0] * cosine);
  for (let i = 2; i <= outline.length; i += 2) {
    const forward = outline[i % outline.length];
    const starboard = outline[(i + 1) % outline.length];
    context.lineTo(
      x + forward * sine + starboard * cosine,
      y - forward * cosine + starboard * sine,
    );
  }
}

/**
 * Fills the current path with `colour`, inside a white outline for contrast.
 * @param {Context2D} context @param {string} colour
 */
export function fillBody(context, colour) {
  strokePath(context, "#fff", 2.5);
  fillPath(context, colour);
}

/**
 * Draws the crosshair that marks a vehicle's estimate of its target's position.
 * @param {Context2D} context @param {number} x @param {number} y @param {string} colour
 */
export function drawEstimateMarker(context, x, y, colour, radius = 4.5) {
  context.beginPath();
  addCircle(context, x, y, radius);
  for (const [dx, dy] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
    addLine(context, x + radius * dx, y + radius * dy, 3 * dx, 3 * dy);
  }
  strokePath(context, colour, 1.2);
}

/** @param {Context2D} context @param {number} x @param {number} y */
export function drawLossMarker(context, x, y, alpha = 1) {
  context.beginPath();
  addLine(context, x - 3.5, y - 3.5, 7, 7);
  addLine(context, x - 3.5, y + 3.5, 7, -7);
  strokePath(context, COLOURS.lost, 1.8, alpha);
}

/** @param {Context2D} context @param {number} x @param {number} y @param {number} radius */
export function drawNoiseSourceMarker(context, x, y, radius) {
  context.beginPath();
  addCircle(context, x, y, radius);
  fillPath(context, COLOURS.noiseSource, 0.55);
  context.beginPath();
  addCircle(context, x, y, radius + 2.5);
  strokePath(context, COLOURS.noiseSource, 1, 0.6);
}
