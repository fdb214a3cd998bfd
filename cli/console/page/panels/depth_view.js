// The depth view: a vertical section below the chart, on the same east axis, seen from the south.
import { getSeabedDepth } from "../chart/base_layers.js";
import { getFullTrail, groupBodiesByColour } from "../chart/body_layers.js";
import { PathClipper } from "../chart/camera.js";
import {
  addCircle,
  addLine,
  clearCanvas,
  drawText,
  fillPath,
  setFont,
  strokePath,
} from "../common/canvas.js";
import { formatMetres } from "../common/format.js";
import { getTicks, getTickStep } from "../common/math.js";
import { COLOURS } from "../common/theme.js";

const SURFACE_Y_PX = 6;
const MAX_VEHICLES_WITH_TRAILS = 12;

/**
 * Draws `snapshot` on `canvas`, with the seabed profile at the northing of `selectedVehicle`.
 * @param {HTMLCanvasElement} canvas @param {import("../chart/camera.js").Camera} camera
 * @param {import("../data/recording.js").Snapshot} snapshot @param {number} selectedVehicle
 */
export function drawDepthView(canvas, camera, snapshot, selectedVehicle) {
  const { context, width, height } = clearCanvas(canvas);
  const { columns, history: { run, maxDepth_m, vehicleCount } } = snapshot;
  const { seabed } = run.chart;
  /** @param {number} east_m */
  const getSeabedDepthAt = (east_m) =>
    seabed ? getSeabedDepth(seabed, columns.north_m[selectedVehicle], east_m) : run.depth_m;
  const minRange_m = Math.max(1.3 * maxDepth_m, 4);
  const seabedRange_m = 1.12 * getSeabedDepthAt(columns.east_m[selectedVehicle]);
  const range_m = seabedRange_m < 4 * minRange_m ? Math.max(seabedRange_m, minRange_m) : minRange_m;
  const step_m = getTickStep(range_m / 5);
  /** @param {number} depth_m */
  const depthToY = (depth_m) => SURFACE_Y_PX + (height - SURFACE_Y_PX) * depth_m / range_m;

  // Draw the water, the seabed and the depth grid.
  context.fillStyle = COLOURS.sea;
  context.fillRect(0, SURFACE_Y_PX, width, height);
  context.fillStyle = COLOURS.land;
  for (let x = 0; x < width; x += 2) {
    const top = Math.max(depthToY(getSeabedDepthAt(camera.box.west_m + x * camera.pixel_m)), 0);
    if (top < height) context.fillRect(x, top, 2, height);
  }
  const tickDepths = getTicks(0, range_m, step_m);
  context.beginPath();
  for (const depth_m of tickDepths) {
    addLine(context, 0, Math.round(depthToY(depth_m)) + 0.5, width, 0);
  }
  strokePath(context, "#5b87a5", 1, 0.2);

  // Draw the trails, then at most one marker per colour in each 2-pixel cell.
  const trail = getFullTrail(snapshot);
  const clipper = new PathClipper(context, { width, height });
  for (const [colour, bodies] of groupBodiesByColour(snapshot)) {
    context.beginPath();
    for (const body of bodies) {
      if (vehicleCount > MAX_VEHICLES_WITH_TRAILS && body !== selectedVehicle) continue;
      clipper.startSubpath();
      for (const frame of [...trail, snapshot]) {
        clipper.addPoint(
          camera.toScreenX(frame.columns.east_m[body]),
          depthToY(frame.columns.depth_m[body]),
          2,
        );
      }
    }
    strokePath(context, colour, 1, 0.45);
  }
  for (const [colour, bodies] of groupBodiesByColour(snapshot)) {
    const occupiedCells = new Set();
    context.beginPath();
    for (const body of bodies) {
      const markerX = camera.toScreenX(columns.east_m[body]);
      const markerY = depthToY(columns.depth_m[body]);
      const cell = Math.round(markerX / 2) * 1000 + Math.round(markerY / 2);
      if (!camera.isVisible(markerX, 0) || occupiedCells.has(cell)) continue;
      occupiedCells.add(cell);
      addCircle(context, markerX, markerY, vehicleCount > MAX_VEHICLES_WITH_TRAILS ? 2 : 3.5);
    }
    fillPath(context, colour);
  }
  context.beginPath();
  addCircle(
    context,
    camera.toScreenX(columns.east_m[selectedVehicle]),
    depthToY(columns.depth_m[selectedVehicle]),
    7,
  );
  strokePath(context, COLOURS.text, 1, 0.7);

  // Label the depth axis.
  setFont(context, 10.5);
  for (const depth_m of tickDepths.slice(1)) {
    drawText(context, formatMetres(depth_m, step_m), 5, depthToY(depth_m) - 7, { outlined: true });
  }
  drawText(context, "depth, seen from the south", width - 10, height - 20, {
    align: "right",
    outlined: true,
  });
}
