// The north-up viewport of a chart, path clipping, and the pan and zoom gestures.
import { clamp } from "../common/math.js";
/** @typedef {import("../data/recording.js").Box} Box */
/** @typedef {import("../common/canvas.js").Context2D} Context2D */

const MIN_VIEW_WIDTH_M = 2;
const MAX_VIEW_WIDTH_M = 2e7;
const CLIP_MARGIN_PX = 20;
const DRAG_THRESHOLD_PX = 4;

export class Camera {
  north_m = 0;
  east_m = 0;
  pixel_m = 1; // The scale, in metres per CSS pixel.
  width = 1;
  height = 1;

  /** @param {number} east_m */
  toScreenX(east_m) {
    return this.width / 2 + (east_m - this.east_m) / this.pixel_m;
  }

  /** @param {number} north_m */
  toScreenY(north_m) {
    return this.height / 2 - (north_m - this.north_m) / this.pixel_m;
  }

  /** @returns {Box} */
  get box() {
    const halfWidth_m = this.width * this.pixel_m / 2;
    const halfHeight_m = this.height * this.pixel_m / 2;
    const { north_m, east_m } = this;
    return {
      south_m: north_m - halfHeight_m,
      north_m: north_m + halfHeight_m,
      west_m: east_m - halfWidth_m,
      east_m: east_m + halfWidth_m,
    };
  }

  /**
   * Returns true if the circle at (`x`, `y`) may overlap the viewport. All values are in pixels.
   * @param {number} x @param {number} y
   */
  isVisible(x, y, radius = CLIP_MARGIN_PX) {
    return x > -radius && x < this.width + radius && y > -radius && y < this.height + radius;
  }

  /**
   * Returns the scale, in metres per pixel, at which `box` fits with `margin` pixels on each side.
   * @param {Box} box
   */
  getScaleToFit(box, margin = 40) {
    return Math.max(
      (box.east_m - box.west_m) / Math.max(this.width - 2 * margin, 1),
      (box.north_m - box.south_m) / Math.max(this.height - 2 * margin, 1),
      MIN_VIEW_WIDTH_M / this.width,
    );
  }

  /** @param {Box} box */
  fitBox(box, pixel_m = this.getScaleToFit(box)) {
    if (!(box.north_m >= box.south_m)) return;
    this.north_m = (box.south_m + box.north_m) / 2;
    this.east_m = (box.west_m + box.east_m) / 2;
    this.pixel_m = pixel_m;
  }

  /**
   * Multiplies the scale by `factor`, and keeps the position under pixel (`x`, `y`) fixed.
   * @param {number} factor
   */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const pixel_m = clamp(
      this.pixel_m * factor,
      MIN_VIEW_WIDTH_M / this.width,
      MAX_VIEW_WIDTH_M / this.width,
    );
    this.east_m += (x - this.width / 2) * (this.pixel_m - pixel_m);
    this.north_m -= (y - this.height / 2) * (this.pixel_m - pixel_m);
    this.pixel_m = pixel_m;
  }
}

/**
 * Adds line segments to a canvas path, clipped to the viewport. At high zoom a route is millions of
 * pixels long, and the browser would otherwise compute every dash of it.
 */
export class PathClipper {
  #x = NaN;
  #y = NaN;
  #isConnected = false;
  hasVisibleSegment = false;

  /** @param {Context2D} context @param {{width: number, height: number}} viewport */
  constructor(context, viewport) {
    this.context = context;
    this.viewport = viewport;
  }

  startSubpath() {
    this.#x = NaN;
    this.#isConnected = false;
    return this;
  }

  /**
   * Extends the path to (`x`, `y`). Skips a point within `minDistance` pixels (Manhattan distance)
   * of the previous one.
   * @param {number} x @param {number} y
   */
  addPoint(x, y, minDistance = 0) {
    const [fromX, fromY] = [this.#x, this.#y];
    const [dx, dy] = [x - fromX, y - fromY];
    if (Math.abs(dx) + Math.abs(dy) < minDistance) return this;
    this.#x = x;
    this.#y = y;

    // Clip the segment to the viewport (Liang-Barsky). Each value is a fraction of the segment.
    const left = (-CLIP_MARGIN_PX - fromX) / dx;
    const right = (this.viewport.width + CLIP_MARGIN_PX - fromX) / dx;
    const top = (-CLIP_MARGIN_PX - fromY) / dy;
    const bottom = (this.viewport.height + CLIP_MARGIN_PX - fromY) / dy;
    const entryFraction = Math.max(0, Math.min(left, right), Math.min(top, bottom));
    const exitFraction = Math.min(1, Math.max(left, right), Math.max(top, bottom));
    if (entryFraction < exitFraction) {
      if (!this.#isConnected) {
        this.context.moveTo(fromX + entryFraction * dx, fromY + entryFraction * dy);
      }
      this.context.lineTo(fromX + exitFraction * dx, fromY + exitFraction * dy);
      this.hasVisibleSegment = true;
    }
    this.#isConnected = entryFraction < exitFraction && exitFraction === 1;
    return this;
  }
}

/**
 * Makes a drag on `canvas` pan `camera` and the wheel zoom it. Set `zoomRequiresCtrl` in a page
 * that scrolls.
 * @param {HTMLCanvasElement} canvas
 * @param {Camera} camera
 * @param {object} options
 * @param {(panned: boolean) => void} options.onMove
 * @param {(x: number, y: number) => void} [options.onClick]
 * @param {boolean} [options.zoomRequiresCtrl]
 */
export function attachGestures(canvas, camera, { onMove, onClick, zoomRequiresCtrl }) {
  /** @type {{x: number, y: number, hasMoved: boolean} | null} */
  let drag = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    drag = { x: event.offsetX, y: event.offsetY, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
    if (!drag) return;
    if (!drag.hasMoved && Math.hypot(x - drag.x, y - drag.y) < DRAG_THRESHOLD_PX) return;
    camera.east_m -= (x - drag.x) * camera.pixel_m;
    camera.north_m += (y - drag.y) * camera.pixel_m;
    drag = { x, y, hasMoved: true };
    onMove(true);
  });
  canvas.addEventListener("pointerup", () => {
    if (drag && !drag.hasMoved) onClick?.(drag.x, drag.y);
  });
  canvas.addEventListener("lostpointercapture", () => {
    drag = null;
  });
  canvas.addEventListener("wheel", (event) => {
    if (zoomRequiresCtrl && !event.ctrlKey) return;
    event.preventDefault();
    const delta_px = event.deltaMode ? 30 * event.deltaY : event.deltaY;
    camera.zoom(Math.exp(clamp(delta_px, -300, 300) / 350), event.offsetX, event.offsetY);
    onMove(false);
  }, { passive: false });
}
