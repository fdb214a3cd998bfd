// Draws the chart of one snapshot, for the console and for a run's report.
import { clearCanvas, strokePath } from "../common/canvas.js";
import { COLOURS } from "../common/theme.js";
import { createEmptyBox, expandBox } from "../data/recording.js";
import {
  drawAreas,
  drawGraticule,
  drawGraticuleLabels,
  drawObstacles,
  drawSea,
  drawSearchGrid,
} from "./base_layers.js";
import {
  drawBeliefs,
  drawBodies,
  drawRoutes,
  drawSonars,
  drawSwaths,
  drawTrails,
} from "./body_layers.js";
import { drawLabels, drawLegend } from "./legend.js";
import { drawPackets } from "./packet_layer.js";
/** @typedef {import("./camera.js").Camera} Camera */
/** @typedef {import("../data/recording.js").Snapshot} Snapshot */

/**
 * @typedef {object} ChartOptions
 * @property {number} selectedVehicle The index of the selected vehicle, or -1.
 * @property {number} packetDisplay_s How long a packet stays drawn after it arrives.
 * @property {Set<string>} hiddenLayers The keys of LAYERS to skip.
 * @property {boolean} [isStatic] Draws every trail in full and unfaded, as in a report.
 *
 * @typedef {{text: string, x: number, y: number, colour: string, priority: number, offset: number}}
 *   Label
 *
 * @typedef {object} RenderState
 * @property {import("../common/canvas.js").Context2D} context
 * @property {Camera} camera
 * @property {Snapshot} snapshot
 * @property {import("../data/recording.js").Run} run
 * @property {number} visibleVehicleCount
 * @property {Set<string>} legendItems The names of the legend entries that were drawn.
 * @property {Label[]} labels
 *
 * @typedef {ChartOptions & RenderState} RenderPass
 */

const LEGEND_WIDTH_PX = 175;

/**
 * The layers in drawing order, bottom first.
 * @type {Record<string, (pass: RenderPass) => void>}
 */
const LAYERS = {
  sea: drawSea,
  grid: drawSearchGrid,
  swaths: drawSwaths,
  graticule: drawGraticule,
  obstacles: drawObstacles,
  areas: drawAreas,
  sonar: drawSonars,
  routes: drawRoutes,
  trails: drawTrails,
  packets: drawPackets,
  beliefs: drawBeliefs,
  bodies: drawBodies,
  coordinates: drawGraticuleLabels,
  labels: drawLabels,
  legend: drawLegend,
};

/**
 * Sets the viewport of `camera` to the size of `canvas`. Call it before positioning the camera.
 * @param {Camera} camera @param {HTMLCanvasElement} canvas
 */
export function resizeCamera(camera, canvas) {
  camera.width = Math.max(canvas.clientWidth, 1);
  camera.height = Math.max(canvas.clientHeight, 1);
}

/**
 * @param {HTMLCanvasElement} canvas @param {Camera} camera @param {Snapshot} snapshot
 * @param {ChartOptions} options @returns {RenderPass}
 */
function beginRenderPass(canvas, camera, snapshot, options) {
  const { columns, history: { run, vehicleCount } } = snapshot;
  let visibleVehicleCount = 0;
  for (let body = 0; body < vehicleCount; body++) {
    const x = camera.toScreenX(columns.east_m[body]);
    const y = camera.toScreenY(columns.north_m[body]);
    if (camera.isVisible(x, y)) visibleVehicleCount++;
  }
  const { context } = clearCanvas(canvas);
  return {
    ...options,
    context,
    camera,
    snapshot,
    run,
    visibleVehicleCount,
    legendItems: new Set(),
    labels: [],
  };
}

/**
 * Draws `snapshot` on `canvas`, and lists the drawn items in its ARIA label for screen readers.
 * @param {HTMLCanvasElement} canvas @param {Camera} camera @param {Snapshot} snapshot
 * @param {ChartOptions} options
 */
export function drawChart(canvas, camera, snapshot, options) {
  const pass = beginRenderPass(canvas, camera, snapshot, options);
  for (const [name, drawLayer] of Object.entries(LAYERS)) {
    if (!options.hiddenLayers.has(name)) drawLayer(pass);
  }
  const width_m = (camera.width * camera.pixel_m).toPrecision(3);
  const label = `Chart, ${Number(width_m)} m across: ${[...pass.legendItems].join(", ")}`;
  if (canvas.ariaLabel !== label) canvas.ariaLabel = label;
}

/**
 * Draws the overview map through `camera`, with a rectangle for the viewport of `mainCamera`.
 * @param {HTMLCanvasElement} canvas @param {Camera} camera @param {Snapshot} snapshot
 * @param {Camera} mainCamera
 */
export function drawLocator(canvas, camera, snapshot, mainCamera) {
  const pass = beginRenderPass(canvas, camera, snapshot, {
    selectedVehicle: -1,
    packetDisplay_s: 0,
    hiddenLayers: new Set(),
  });
  for (const drawLayer of [drawSea, drawObstacles, drawRoutes]) drawLayer(pass);
  drawTrails(pass, 1);
  const [width, height] = [mainCamera.width, mainCamera.height].map((side) =>
    Math.max(side * mainCamera.pixel_m / camera.pixel_m, 5)
  );
  pass.context.beginPath();
  pass.context.rect(
    camera.toScreenX(mainCamera.east_m) - width / 2,
    camera.toScreenY(mainCamera.north_m) - height / 2,
    width,
    height,
  );
  strokePath(pass.context, COLOURS.text, 1.2);
}

/**
 * Fits `camera` to `box`, and shifts the view if the legend would overlap the box.
 * @param {Camera} camera @param {import("../data/recording.js").Box} box
 */
export function fitBesideLegend(camera, box) {
  const margin = Math.min(LEGEND_WIDTH_PX, camera.width / 4);
  const width_m = box.east_m - box.west_m;
  camera.fitBox(box, Math.max(camera.getScaleToFit(box), width_m / (camera.width - 1.4 * margin)));
  camera.east_m += Math.max(camera.toScreenX(box.east_m) - camera.width + margin, 0) *
    camera.pixel_m;
}

/**
 * Returns the bounding box of all tracks, obstacles and routes.
 * @param {Snapshot} snapshot
 */
export function getRunBounds({ history, routes, columns }) {
  const box = { ...history.bounds };
  columns.north_m.forEach((north_m, body) => expandBox(box, north_m, columns.east_m[body], 5));
  for (const { north_m, east_m } of routes.values()) {
    north_m.forEach((north, i) => expandBox(box, north, east_m[i]));
  }
  return box;
}

/**
 * Returns the padded bounding box of the vehicles, including the target once it is pursued.
 * @param {Snapshot} snapshot
 */
export function getFleetBounds({ history: { run, target }, columns }) {
  const box = createEmptyBox();
  const allLost = run.outfits.every((_, body) => columns.lost[body]);
  run.outfits.forEach(({ sonar, hull }, body) => {
    if (columns.lost[body] && !allLost) return;
    const isPursuing = target >= 0 && Number.isFinite(columns.target_north_m[body]);
    const includesSonar = columns.sonar_on[body] && !run.goal.survey;
    const rangeDivisor = isPursuing ? 4 : 1;
    const sonarRange_m = includesSonar ? sonar.range_m / rangeDivisor : 0;
    const padding_m = Math.max(sonarRange_m, 2 * hull.turn_radius_m, 3);
    expandBox(box, columns.north_m[body], columns.east_m[body], padding_m);
    if (isPursuing) expandBox(box, columns.north_m[target], columns.east_m[target], padding_m);
  });
  return box;
}
