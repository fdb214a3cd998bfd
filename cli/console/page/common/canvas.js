// Drawing primitives for a 2D canvas context.
import { COLOURS } from "./theme.js";

/** @typedef {CanvasRenderingContext2D} Context2D */

/**
 * Clears `canvas` and scales it to one unit per CSS pixel. Returns its context and size.
 * @param {HTMLCanvasElement} canvas
 */
export function clearCanvas(canvas) {
  const width = canvas.clientWidth;
  const height = canvas.clientHeight;
  const pixelRatio = devicePixelRatio;
  const context = /** @type {Context2D} */ (canvas.getContext("2d"));
  if (canvas.width !== Math.round(width * pixelRatio)) {
    canvas.width = Math.round(width * pixelRatio);
  }
  if (canvas.height !== Math.round(height * pixelRatio)) {
    canvas.height = Math.round(height * pixelRatio);
  }
  context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.textBaseline = "middle";
  return { context, width, height };
}

/**
 * Strokes the current path.
 * @param {Context2D} context @param {string} colour @param {number[]} dashes
 */
export function strokePath(context, colour, width = 1, alpha = 1, dashes = []) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.globalAlpha = alpha;
  context.setLineDash(dashes);
  context.stroke();
  context.globalAlpha = 1;
}

/**
 * Fills the current path.
 * @param {Context2D} context @param {string} colour
 */
export function fillPath(context, colour, alpha = 1) {
  context.fillStyle = colour;
  context.globalAlpha = alpha;
  context.fill();
  context.globalAlpha = 1;
}

/**
 * Adds a circle centred on (`x`, `y`) to the current path.
 * @param {Context2D} context @param {number} x @param {number} y @param {number} radius
 */
export function addCircle(context, x, y, radius) {
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Adds a line from (`x`, `y`) to (`x` + `dx`, `y` + `dy`) to the current path.
 * @param {Context2D} context @param {number} x @param {number} y @param {number} dx
 * @param {number} dy
 */
export function addLine(context, x, y, dx, dy) {
  context.moveTo(x, y);
  context.lineTo(x + dx, y + dy);
}

/** @param {Context2D} context */
export function setFont(context, size = 11, weight = 400) {
  context.font = `${weight} ${size}px Inter, system-ui, Helvetica, Arial, sans-serif`;
}

/**
 * Draws `text` in the current font. `outlined` adds a light halo for text over other graphics.
 * @param {Context2D} context @param {string} text @param {number} x @param {number} y
 * @param {{colour?: string, align?: CanvasTextAlign, outlined?: boolean}} style
 */
export function drawText(
  context,
  text,
  x,
  y,
  { colour = COLOURS.mutedText, align = "left", outlined } = {},
) {
  context.textAlign = align;
  if (outlined) {
    context.setLineDash([]);
    context.lineJoin = "round";
    context.lineWidth = 3;
    context.strokeStyle = "#f7fafcdd";
    context.strokeText(text, x, y);
  }
  context.fillStyle = colour;
  context.fillText(text, x, y);
}
