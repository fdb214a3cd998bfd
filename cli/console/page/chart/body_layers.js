// The chart layers that draw bodies: routes, trails, sonars, symbols and beliefs.
import { addCircle, fillPath, strokePath } from "../common/canvas.js";
import { truncateName } from "../common/format.js";
import { clamp } from "../common/math.js";
import { COLOURS, getVehicleColour } from "../common/theme.js";
import { sliceUpToTime } from "../data/recording.js";
import { PathClipper } from "./camera.js";
import {
  addOutline,
  ARROW_OUTLINE,
  drawEstimateMarker,
  drawNoiseSourceMarker,
  fillBody,
  HULL_OUTLINE,
} from "./symbols.js";
/** @typedef {import("./chart.js").RenderPass} RenderPass */
/** @typedef {import("../data/recording.js").Snapshot} Snapshot */

// Above this count of visible vehicles, only the selected one is labelled.
const MAX_LABELLED_VEHICLES = 16;

// Above this count of visible vehicles, only the selected one has its route, sonar, beliefs and
// full trail drawn.
const MAX_DETAILED_VEHICLES = 64;

const TRAIL_FADE_AGE_S = 900;

/**
 * The hull lengths of the vehicle models that are drawn to scale at high zoom.
 * @type {Record<string, number>}
 */
const HULL_LENGTHS_M = { remus100: 1.6, interceptor: 9.3 };

/** @param {Snapshot} snapshot @param {number} body */
export function getBodyColour({ history, columns }, body) {
  if (body >= history.vehicleCount) return COLOURS.target;
  return columns.lost[body] ? "#9aa4ac" : getVehicleColour(body, history.vehicleCount);
}

/**
 * Returns the indices of the vehicles and the target by colour, so that each colour is drawn as one
 * path.
 * @param {Snapshot} snapshot
 */
export function groupBodiesByColour(snapshot) {
  const { vehicleCount, target } = snapshot.history;
  /** @type {Map<string, number[]>} */
  const groups = new Map(target < 0 ? [] : [[COLOURS.target, [target]]]);
  for (let body = 0; body < vehicleCount; body++) {
    const colour = getBodyColour(snapshot, body);
    const group = groups.get(colour);
    if (group) group.push(body);
    else groups.set(colour, [body]);
  }
  return groups;
}

/**
 * Returns all frames up to the snapshot: overview frames first, then the full-rate recent frames.
 * @param {Snapshot} snapshot
 */
export function getFullTrail({ history, recentFrames, time_s }) {
  const recentStart_s = recentFrames[0]?.time_s ?? time_s;
  return [...sliceUpToTime(history.overview, recentStart_s - 1e-6), ...recentFrames];
}

/**
 * Returns true if the route, sonar and beliefs of `vehicle` are drawn.
 * @param {RenderPass} pass @param {number} vehicle
 */
function isDetailed({ snapshot, selectedVehicle, visibleVehicleCount }, vehicle) {
  if (snapshot.columns.lost[vehicle]) return false;
  return visibleVehicleCount <= MAX_DETAILED_VEHICLES || vehicle === selectedVehicle;
}

/** @param {RenderPass} pass */
export function drawRoutes(pass) {
  const { context, camera, snapshot, legendItems } = pass;
  const { history: { hasTarget }, routes } = snapshot;
  const clipper = new PathClipper(context, camera);
  const drawnRouteKeys = new Set();
  for (const [vehicle, route] of routes) {
    if (!isDetailed(pass, vehicle)) continue;

    // The vehicles of a mission share one route. Draw it once, since overlapping dashes look like
    // a solid line.
    const key = `${route.north_m.at(-1)} ${route.east_m.at(-1)}`;
    if (hasTarget && drawnRouteKeys.has(key)) continue;
    drawnRouteKeys.add(key);
    context.beginPath();
    clipper.startSubpath();
    route.north_m.forEach((north_m, i) =>
      clipper.addPoint(camera.toScreenX(route.east_m[i]), camera.toScreenY(north_m))
    );
    if (clipper.hasVisibleSegment) {
      const colour = hasTarget ? COLOURS.text : getBodyColour(snapshot, vehicle);
      strokePath(context, colour, 1, 0.55, [4, 4]);
    }
  }
  if (clipper.hasVisibleSegment) legendItems.add("route");
}

/**
 * Draws a survey's coverage as a band along each track, wherever the sonar was on.
 * @param {RenderPass} pass
 */
export function drawSwaths({ context, camera, snapshot, run, legendItems }) {
  const width = (run.goal.survey?.swath_m ?? Infinity) / camera.pixel_m;
  if (width > camera.width) return;
  const frames = [...getFullTrail(snapshot), snapshot];
  context.beginPath();
  for (const body of run.outfits.keys()) {
    let [lastX, lastY] = [NaN, NaN];
    frames.forEach(({ columns }, i) => {
      const x = camera.toScreenX(columns.east_m[body]);
      const y = camera.toScreenY(columns.north_m[body]);
      const isLastSample = !frames[i + 1]?.columns.sonar_on[body];
      if (!columns.sonar_on[body]) {
        lastX = NaN;
        return;
      }
      if (!isLastSample && Math.hypot(x - lastX, y - lastY) < width / 2) return;
      if (Number.isNaN(lastX)) context.moveTo(x, y);
      else context.lineTo(x, y);
      [lastX, lastY] = [x, y];
    });
  }
  context.lineJoin = "round";
  strokePath(context, COLOURS.swept, width, 0.2);
  legendItems.add("swept");
}

/** @param {RenderPass} pass */
export function drawTrails({ context, camera, snapshot, selectedVehicle, isStatic }, width = 1.4) {
  const { history, recentFrames, time_s } = snapshot;
  const fullTrail = [...getFullTrail(snapshot), snapshot];
  const clipper = new PathClipper(context, camera);
  const drawsAllTrails = isStatic || history.vehicleCount <= MAX_DETAILED_VEHICLES;
  const recentTrail = [...recentFrames, snapshot];
  const fadedFrameCount = isStatic ? 0 : sliceUpToTime(fullTrail, time_s - TRAIL_FADE_AGE_S).length;
  const opacity = history.vehicleCount > 12 ? 0.4 : 0.8;
  const segments = [
    { frames: fullTrail.slice(0, fadedFrameCount + 1), shortFrames: [], alpha: 0.4 * opacity },
    { frames: fullTrail.slice(fadedFrameCount), shortFrames: recentTrail, alpha: opacity },
  ];
  const spacing = drawsAllTrails ? 2 : 5;
  context.lineJoin = "round";
  for (const [colour, bodies] of groupBodiesByColour(snapshot)) {
    for (const { frames, shortFrames, alpha } of segments) {
      context.beginPath();
      for (const body of bodies) {
        const path = drawsAllTrails || body === selectedVehicle || body === history.target
          ? frames
          : shortFrames;
        clipper.startSubpath();
        for (const frame of path) {
          const minDistance = frame === path.at(-1) ? 0 : spacing;
          clipper.addPoint(
            camera.toScreenX(frame.columns.east_m[body]),
            camera.toScreenY(frame.columns.north_m[body]),
            minDistance,
          );
        }
      }
      strokePath(context, colour, history.vehicleCount > 12 ? Math.min(width, 1) : width, alpha);
    }
  }
}

/**
 * Draws each active sonar's sector. A survey's side-scan sonar is drawn as two narrow beams abeam.
 * @param {RenderPass} pass
 */
export function drawSonars(pass) {
  const { context, camera, snapshot, run, legendItems, visibleVehicleCount, selectedVehicle } =
    pass;
  const { columns } = snapshot;
  run.outfits.forEach(({ sonar, behaviour }, body) => {
    if (!columns.sonar_on[body] || !isDetailed(pass, body)) return;
    const x = camera.toScreenX(columns.east_m[body]);
    const y = camera.toScreenY(columns.north_m[body]);
    const swath_m = behaviour === "survey" ? run.goal.survey?.swath_m : undefined;
    const radius = (swath_m ? swath_m / 2 : sonar.range_m) / camera.pixel_m;
    if (!camera.isVisible(x, y, radius)) return;
    const bowAngle = (columns.heading_deg[body] - 90) * Math.PI / 180;
    const halfAngle = (swath_m ? 8 : sonar.sector_deg / 2) * Math.PI / 180;
    context.beginPath();
    for (const axis of swath_m ? [bowAngle - Math.PI / 2, bowAngle + Math.PI / 2] : [bowAngle]) {
      context.moveTo(x, y);
      context.arc(x, y, radius, axis - halfAngle, axis + halfAngle);
      context.closePath();
    }
    let alpha = clamp(0.5 / visibleVehicleCount, 0.02, 0.08);
    if (swath_m) alpha = 0.3;
    else if (radius > camera.height) alpha = 0.035;
    fillPath(context, getBodyColour(snapshot, body), alpha);
    if (visibleVehicleCount <= 12 || body === selectedVehicle) {
      strokePath(context, getBodyColour(snapshot, body), 1, 0.3);
    }
    legendItems.add("sonar");
  });
}

/**
 * Draws the noise sources, and the goal radius around the target.
 * @param {RenderPass} pass
 */
function drawNoiseSourcesAndGoal(
  { context, camera, snapshot: { columns, history }, run, legendItems },
) {
  for (let body = history.vehicleCount; body < run.ids.length; body++) {
    const x = camera.toScreenX(columns.east_m[body]);
    const y = camera.toScreenY(columns.north_m[body]);
    const isTarget = body === history.target;
    const radius = (isTarget ? run.goal.radius_m : run.radius_m[body]) / camera.pixel_m;
    if (!camera.isVisible(x, y, radius + 5)) continue;
    legendItems.add(isTarget ? "target" : "noise source");
    if (!isTarget) {
      drawNoiseSourceMarker(context, x, y, Math.max(radius, 2));
    } else if (run.goal.kind && radius > 10) {
      context.beginPath();
      addCircle(context, x, y, radius);
      fillPath(context, COLOURS.target, 0.05);
      strokePath(context, COLOURS.target, 1, 0.6);
      legendItems.add("goal");
    }
  }
}

/**
 * Adds the symbol of `body` at (`x`, `y`) to the path. Returns its nominal size in pixels, or 0 if
 * it is not visible.
 * @param {RenderPass} pass @param {number} body @param {number} x @param {number} y
 * @param {number} heading_deg
 */
function addBodySymbol({ context, camera, run, visibleVehicleCount }, body, x, y, heading_deg) {
  const hull = run.outfits[body]?.hull;
  let size = 15;
  if (visibleVehicleCount > 400) size = 7;
  else if (visibleVehicleCount > 24) size = 10;
  const length = (HULL_LENGTHS_M[hull?.model] ?? 0) / camera.pixel_m;
  if (!camera.isVisible(x, y, length + size)) return 0;
  if (hull && !hull.max_speed_mps) addCircle(context, x, y, size / 3);
  else if (length > 2 * size) addOutline(context, HULL_OUTLINE, x, y, heading_deg, length);
  else addOutline(context, ARROW_OUTLINE, x, y, heading_deg, size);
  return size;
}

/** @param {RenderPass} pass */
export function drawBodies(pass) {
  const { context, camera, snapshot, selectedVehicle, run, visibleVehicleCount } = pass;
  const { labels, legendItems } = pass;
  const { columns, dropoutVehicles } = snapshot;
  drawNoiseSourcesAndGoal(pass);
  for (const [colour, bodies] of groupBodiesByColour(snapshot)) {
    context.beginPath();
    for (const body of bodies) {
      const x = camera.toScreenX(columns.east_m[body]);
      const y = camera.toScreenY(columns.north_m[body]);
      const size = addBodySymbol(pass, body, x, y, columns.heading_deg[body]);
      if (!size) continue;
      const isVehicle = body < run.outfits.length;
      if (visibleVehicleCount > MAX_LABELLED_VEHICLES && body !== selectedVehicle && isVehicle) {
        continue;
      }
      let suffix = "";
      if (columns.lost[body]) suffix = " (lost)";
      else if (dropoutVehicles.has(body)) suffix = " (link cut)";
      const text = truncateName(run.ids[body]) + suffix;
      labels.push({ text, x, y, colour, priority: body === selectedVehicle ? 0 : 1, offset: size });
    }
    if (visibleVehicleCount > MAX_DETAILED_VEHICLES) fillPath(context, colour);
    else fillBody(context, colour);
  }
  legendItems.add("vehicle");

  /** @param {Iterable<number>} bodies @param {number} radius */
  const addRings = (bodies, radius) => {
    context.beginPath();
    for (const body of bodies) {
      const x = camera.toScreenX(columns.east_m[body]);
      const y = camera.toScreenY(columns.north_m[body]);
      if (camera.isVisible(x, y)) addCircle(context, x, y, radius);
    }
  };
  addRings(dropoutVehicles, visibleVehicleCount > 24 ? 7 : 11);
  strokePath(context, COLOURS.lost, 1.5);
  addRings([selectedVehicle], 14);
  strokePath(context, COLOURS.text, 1, 0.7);
}

/**
 * Draws each vehicle's position and target estimates, with a dotted line to the true position.
 * @param {RenderPass} pass
 */
export function drawBeliefs(pass) {
  const { context, camera, snapshot, legendItems } = pass;
  const { columns, history } = snapshot;
  /** @param {number} body @param {number} x @param {number} y @param {string} colour */
  const drawErrorLine = (body, x, y, colour) => {
    context.beginPath();
    const clipper = new PathClipper(context, camera);
    clipper.addPoint(
      camera.toScreenX(columns.east_m[body]),
      camera.toScreenY(columns.north_m[body]),
    );
    clipper.addPoint(x, y);
    strokePath(context, colour, 1, 0.8, [1.5, 2.5]);
  };
  for (let body = 0; body < history.vehicleCount; body++) {
    if (!isDetailed(pass, body)) continue;
    const colour = getBodyColour(snapshot, body);
    if (Math.hypot(columns.north_error_m[body], columns.east_error_m[body]) > 5 * camera.pixel_m) {
      const x = camera.toScreenX(columns.east_m[body] + columns.east_error_m[body]);
      const y = camera.toScreenY(columns.north_m[body] + columns.north_error_m[body]);
      drawErrorLine(body, x, y, colour);
      context.beginPath();
      const heading_deg = columns.heading_deg[body] + columns.heading_error_deg[body];
      if (addBodySymbol(pass, body, x, y, heading_deg)) legendItems.add("believed position");
      strokePath(context, colour, 1.1);
    }
    const x = camera.toScreenX(columns.target_east_m[body]);
    const y = camera.toScreenY(columns.target_north_m[body]);
    if (!Number.isFinite(x + y)) continue;
    drawErrorLine(history.getTrackedBody(body), x, y, colour);
    drawEstimateMarker(context, x, y, colour, 8);
    legendItems.add(
      history.getTrackedBody(body) === history.target ? "believed target" : "believed leader",
    );
  }
}
