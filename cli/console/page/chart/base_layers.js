// The chart's base layers: seabed, graticule, obstacles, areas and search grid.
import { addCircle, addLine, drawText, fillPath, setFont, strokePath } from "../common/canvas.js";
import { formatMetres } from "../common/format.js";
import { clamp, getTicks, getTickStep } from "../common/math.js";
import { blendColours, COLOURS } from "../common/theme.js";
import { decodeBase64 } from "../data/recording.js";
import { PathClipper } from "./camera.js";
/** @typedef {import("./chart.js").RenderPass} RenderPass */
/** @typedef {import("../data/recording.js").Raster} Raster */
/** @typedef {import("../data/recording.js").Seabed} Seabed */

const MIN_GRATICULE_SPACING_PX = 90;

/** @type {WeakMap<Raster, HTMLCanvasElement>} */
const bitmapCache = new WeakMap();

/**
 * Renders `raster` to a bitmap with one pixel per cell, caches it and returns it.
 * @param {Raster} raster @param {number[][]} colours RGBA values, row by row from the south-west.
 */
function renderBitmap(raster, colours) {
  const bitmap = document.createElement("canvas");
  const columnCount = raster.columns;
  const rowCount = colours.length / columnCount;
  bitmap.width = columnCount;
  bitmap.height = rowCount;
  const image = new ImageData(columnCount, rowCount);
  colours.forEach((colour, cell) => {
    const row = rowCount - 1 - Math.floor(cell / columnCount);
    const column = cell % columnCount;
    image.data.set(colour, 4 * (row * columnCount + column));
  });
  bitmap.getContext("2d")?.putImageData(image, 0, 0);
  bitmapCache.set(raster, bitmap);
  return bitmap;
}

/**
 * Draws the visible cells of `raster`. Calls `getColours` only if its bitmap is not cached.
 * @param {RenderPass} pass @param {Raster} raster @param {() => number[][]} getColours
 */
function drawRaster({ context, camera }, raster, getColours, drawsCellBorders = false) {
  const bitmap = bitmapCache.get(raster) ?? renderBitmap(raster, getColours());
  const size = raster.cell_m / camera.pixel_m;
  const x = camera.toScreenX(raster.west_m);
  const y = camera.toScreenY(raster.south_m + bitmap.height * raster.cell_m);
  const left = clamp(Math.floor(-x / size), 0, bitmap.width);
  const top = clamp(Math.floor(-y / size), 0, bitmap.height);
  const columnCount = clamp(Math.ceil((camera.width - x) / size), 0, bitmap.width) - left;
  const rowCount = clamp(Math.ceil((camera.height - y) / size), 0, bitmap.height) - top;
  if (!columnCount || !rowCount) return;
  context.imageSmoothingEnabled = size < 2;
  const screenX = x + left * size;
  const screenY = y + top * size;
  const width = columnCount * size;
  const height = rowCount * size;
  context.drawImage(bitmap, left, top, columnCount, rowCount, screenX, screenY, width, height);
  if (!drawsCellBorders || size < 6) return;
  context.beginPath();
  for (let i = 0; i <= columnCount; i++) {
    addLine(context, Math.round(screenX + i * size) + 0.5, screenY, 0, height);
  }
  for (let i = 0; i <= rowCount; i++) {
    addLine(context, screenX, Math.round(screenY + i * size) + 0.5, width, 0);
  }
  strokePath(context, COLOURS.sea, 1, 0.55);
}

/**
 * Returns the RGBA colour of each cell of `seabed`. Shallower water is bluer, as on a nautical
 * chart.
 * @param {Seabed} seabed
 */
function getSeabedColours(seabed) {
  const maxDepth_m = seabed.depth_m.reduce((/** @type {number} */ a, b) => Math.max(a, b ?? 0), 1);
  return seabed.depth_m.map((depth_m) => {
    if (depth_m === null) return [0, 0, 0, 0];
    if (depth_m <= 0) return [201, 198, 172, 255];
    const shallowness = 0.8 * (1 - Math.sqrt(depth_m / maxDepth_m)) ** 1.5;
    return [...blendColours([242, 247, 250], [126, 182, 220], shallowness), 255];
  });
}

/**
 * Returns the depth of `seabed` at (`north_m`, `east_m`) in metres, or NaN if it is unknown.
 * @param {Seabed} seabed @param {number} north_m @param {number} east_m
 */
export function getSeabedDepth(seabed, north_m, east_m) {
  const row = Math.floor((north_m - seabed.south_m) / seabed.cell_m);
  const column = Math.floor((east_m - seabed.west_m) / seabed.cell_m);
  const inside = column >= 0 && column < seabed.columns;
  return (inside ? seabed.depth_m[row * seabed.columns + column] : null) ?? NaN;
}

/** @param {RenderPass} pass */
function getGraticule({ camera }) {
  const step_m = getTickStep(MIN_GRATICULE_SPACING_PX * camera.pixel_m);
  const box = camera.box;
  const eastings = getTicks(box.west_m, box.east_m, step_m);
  return { step_m, eastings, northings: getTicks(box.south_m, box.north_m, step_m) };
}

/** @param {RenderPass} pass */
export function drawSea(pass) {
  const { context, camera, run: { chart: { seabed } } } = pass;
  context.fillStyle = seabed ? COLOURS.uncharted : COLOURS.sea;
  context.fillRect(0, 0, camera.width, camera.height);
  if (!seabed) return;
  drawRaster(pass, seabed, () => getSeabedColours(seabed));
  pass.legendItems.add("land").add("shallows");
}

/** @param {RenderPass} pass */
export function drawGraticule(pass) {
  const { context, camera } = pass;
  const { eastings, northings } = getGraticule(pass);
  context.beginPath();
  for (const east_m of eastings) {
    addLine(context, Math.round(camera.toScreenX(east_m)) + 0.5, 0, 0, camera.height);
  }
  for (const north_m of northings) {
    addLine(context, 0, Math.round(camera.toScreenY(north_m)) + 0.5, camera.width, 0);
  }
  strokePath(context, "#5b87a5", 1, 0.14);
}

/**
 * Labels eastings along the bottom edge and northings along the left edge.
 * @param {RenderPass} pass
 */
export function drawGraticuleLabels(pass) {
  const { context, camera } = pass;
  const { step_m, eastings, northings } = getGraticule(pass);
  setFont(context, 10.5);
  for (const east_m of eastings) {
    const x = camera.toScreenX(east_m);
    const style = { outlined: true };
    if (x > 60 && x < camera.width - 60) {
      drawText(context, `${formatMetres(east_m, step_m)} E`, x + 4, camera.height - 9, style);
    }
  }
  for (const north_m of northings) {
    const y = camera.toScreenY(north_m) - 8;
    if (y < camera.height - 24) {
      drawText(context, `${formatMetres(north_m, step_m)} N`, 5, y, { outlined: true });
    }
  }
}

/** @param {RenderPass} pass */
export function drawObstacles({ context, camera, run: { chart }, legendItems }) {
  context.beginPath();
  chart.radius_m.forEach((radius_m, i) => {
    const x = camera.toScreenX(chart.east_m[i]);
    const y = camera.toScreenY(chart.north_m[i]);
    if (!camera.isVisible(x, y, radius_m / camera.pixel_m)) return;
    addCircle(context, x, y, radius_m / camera.pixel_m);
    legendItems.add("obstacle");
  });
  fillPath(context, COLOURS.obstacle);
  strokePath(context, COLOURS.mutedText, 1, 0.35);
}

/**
 * Draws the outlines of the search area and the survey polygon.
 * @param {RenderPass} pass
 */
export function drawAreas({ context, camera, run, snapshot, legendItems }) {
  const { south_m, north_m, west_m, east_m } = run.chart.search_area;
  const searchPolygon = {
    north_m: [south_m, north_m, north_m, south_m],
    east_m: [west_m, west_m, east_m, east_m],
  };
  const areas = {
    "search area": snapshot.history.hasTarget && searchPolygon,
    "survey area": run.goal.survey,
  };
  for (const [name, area] of Object.entries(areas)) {
    if (!area) continue;
    const clipper = new PathClipper(context, camera);
    context.beginPath();
    for (const i of [...area.north_m.keys(), 0]) {
      clipper.addPoint(camera.toScreenX(area.east_m[i]), camera.toScreenY(area.north_m[i]));
    }
    strokePath(context, COLOURS.mutedText, 1.2, 0.9, [8, 3, 2, 3]);
    if (clipper.hasVisibleSegment) legendItems.add(name);
  }
}

/**
 * Draws the search grid of the selected vehicle's leader, or the latest grid if it has none.
 * @param {RenderPass} pass
 */
export function drawSearchGrid(pass) {
  const { snapshot: { grids, columns, history, time_s }, selectedVehicle } = pass;
  const latest = [...grids.values()].sort((a, b) => a.time_s - b.time_s).at(-1);
  const grid = (grids.get(columns.leader[selectedVehicle] - 1) ?? latest)?.grid;
  if (!grid) return;

  // The grid is updated only during the search stage, so fade it in the others.
  pass.context.globalAlpha = history.getStageAt(time_s) === "search" ? 1 : 0.6;
  drawRaster(
    pass,
    grid,
    () => [...decodeBase64(grid.cells)].map((probability) => [230, 159, 0, 0.44 * probability]),
    true,
  );
  pass.context.globalAlpha = 1;
  pass.legendItems.add("search grid");
}
