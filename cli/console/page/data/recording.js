// Decodes a recording as the server sends it. The messages are those of proto/recording.proto.
import { clamp, countUpToTime, wrapDegrees } from "../common/math.js";

/**
 * @typedef {{south_m: number, north_m: number, west_m: number, east_m: number}} Box
 * @typedef {{north_m: number[], east_m: number[]}} Points
 * @typedef {{south_m: number, west_m: number, cell_m: number, columns: number}} Raster
 * @typedef {Raster & {depth_m: (number | null)[], clearance_m: number}} Seabed
 * @typedef {Raster & {cells: string}} Grid
 * @typedef {{time_s: number, vehicle: number, route: Points | null, grid: Grid | null}} Plan
 * @typedef {{time_s: number, kind: string, id: string, detail: string}} RunEvent
 * @typedef {{times_s: number[], columns: string[], values: string}} PackedFrames
 *
 * @typedef {object} Outfit
 * @property {string} behaviour
 * @property {{model: string, max_speed_mps: number, turn_radius_m: number}} hull
 * @property {{range_m: number, sector_deg: number}} sonar
 * @property {{leader: number, range_m: number, bearing_deg: number} | null} convoy
 *
 * @typedef {object} Run
 * @property {string} title
 * @property {string[]} ids
 * @property {number[]} kinds
 * @property {number[]} radius_m
 * @property {Outfit[]} outfits
 * @property {Points & {radius_m: number[], search_area: Box, seabed: Seabed | null}} chart
 * @property {{kind: number, radius_m: number, survey: Points & {swath_m: number} | null}} goal
 * @property {number} step_s
 * @property {number} every_s
 * @property {number} depth_m
 * @property {boolean} lists_packets
 * @property {string[]} fates
 * @property {string[]} stages
 *
 * @typedef {object} PackedHistory
 * @property {"reading" | "finished" | "unfinished" | "damaged"} state
 * @property {number} end_s
 * @property {number} stride
 * @property {number} first
 * @property {PackedFrames} overview
 * @property {RunEvent[]} events
 * @property {number} omitted_event_count
 * @property {{outcome: string} | null} summary
 *
 * @typedef {object} PackedScene
 * @property {number} from_s
 * @property {number} to_s
 * @property {number} link_window_s
 * @property {PackedFrames} trail
 * @property {PackedFrames} frames
 * @property {string} passages
 * @property {Plan[]} plans
 *
 * @typedef {{time_s: number, columns: Record<string, Float32Array>}} Frame
 *   Each column has one value per body.
 * @typedef {{sent_s: number, end_s: number, sender: number, receiver: number, fate: string}}
 *   Passage
 * @typedef {{name: string, id: string, start_s: number, end_s: number}} Interval
 *
 * @typedef {object} Snapshot The state that is drawn for one instant.
 * @property {History} history
 * @property {Scene} scene
 * @property {number} time_s
 * @property {Frame["columns"]} columns
 * @property {Frame[]} recentFrames The consecutive full-rate frames before time_s.
 * @property {Map<number, Points>} routes The latest route of each vehicle.
 * @property {Map<number, Plan>} grids The latest search grid of each vehicle.
 * @property {Set<number>} dropoutVehicles The vehicles with an active dropout fault.
 */

const TARGET_KIND = 2; // BODY_KIND_TARGET in proto/wire.proto.

/** @param {string} base64 */
export function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {PackedFrames} packed @param {number} bodyCount @returns {Frame[]} */
function unpackFrames({ times_s, columns: names, values }, bodyCount) {
  const floats = new Float32Array(decodeBase64(values).buffer);
  return times_s.map((time_s, frame) => {
    const entries = names.map((name, column) => {
      const start = (frame * names.length + column) * bodyCount;
      return [name, floats.subarray(start, start + bodyCount)];
    });
    return { time_s, columns: Object.fromEntries(entries) };
  });
}

/** @template {{time_s: number}} Item @param {Item[]} items @param {number} time_s */
export function sliceUpToTime(items, time_s) {
  return items.slice(0, countUpToTime(items, (item) => item.time_s, time_s));
}

/** @returns {Box} */
export function createEmptyBox() {
  return { south_m: Infinity, north_m: -Infinity, west_m: Infinity, east_m: -Infinity };
}

/**
 * Expands `box` to contain the circle at (`north_m`, `east_m`). Ignores a non-finite position.
 * @param {Box} box @param {number} north_m @param {number} east_m
 */
export function expandBox(box, north_m, east_m, radius_m = 0) {
  if (!Number.isFinite(north_m + east_m)) return;
  box.south_m = Math.min(box.south_m, north_m - radius_m);
  box.north_m = Math.max(box.north_m, north_m + radius_m);
  box.west_m = Math.min(box.west_m, east_m - radius_m);
  box.east_m = Math.max(box.east_m, east_m + radius_m);
}

/** The downsampled frames and the events of the run, as far as it is recorded. */
export class History {
  /** @type {Frame[]} */ overview = [];
  /** @type {RunEvent[]} */ events = [];
  /** @type {Interval[]} */ stages = [];
  /** @type {Interval[]} */ faults = [];
  /** @type {PackedHistory["state"]} */ state = "reading";
  outcome = "";
  end_s = 0;
  stride = 0;
  omittedEventCount = 0;
  maxDepth_m = 0;
  bounds = createEmptyBox();

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.vehicleCount = run.outfits.length;
    this.target = run.kinds.indexOf(TARGET_KIND);
    this.bodyIndexById = new Map(run.ids.map((id, body) => [id, body]));
    this.hasTarget = run.outfits.some((outfit) => outfit.behaviour === "mission");
    const { chart, goal: { survey } } = run;
    chart.radius_m.forEach((radius_m, i) =>
      expandBox(this.bounds, chart.north_m[i], chart.east_m[i], radius_m)
    );
    if (this.hasTarget && (chart.radius_m.length || chart.seabed)) {
      expandBox(this.bounds, chart.search_area.south_m, chart.search_area.west_m);
      expandBox(this.bounds, chart.search_area.north_m, chart.search_area.east_m);
    }
    survey?.north_m.forEach((north_m, i) => expandBox(this.bounds, north_m, survey.east_m[i]));
  }

  /**
   * Applies `update`, which holds what the server has read since the previous one.
   * @param {PackedHistory} update
   */
  applyUpdate(update) {
    this.state = update.state;
    this.end_s = update.end_s;
    this.stride = update.stride;
    this.outcome = update.summary?.outcome ?? "";
    this.omittedEventCount = update.omitted_event_count;
    this.overview.length = update.first;
    for (const frame of unpackFrames(update.overview, this.run.ids.length)) {
      this.overview.push(frame);
      frame.columns.north_m.forEach((north_m, body) => {
        expandBox(this.bounds, north_m, frame.columns.east_m[body]);
        this.maxDepth_m = Math.max(this.maxDepth_m, frame.columns.depth_m[body]);
      });
    }
    for (const event of update.events) this.#addEvent(event);
  }

  /** @param {RunEvent} event */
  #addEvent(event) {
    const { time_s, kind, id, detail } = event;
    const interval = { name: detail, id, start_s: time_s, end_s: Infinity };
    this.events.push(event);
    if (kind === "stage") {
      if (this.stages.length) this.stages[this.stages.length - 1].end_s = time_s;
      this.stages.push(interval);
    } else if (kind === "fault") {
      this.faults.push(interval);
    } else if (kind === "fault_end") {
      const activeFault = this.faults.find((fault) =>
        fault.end_s > time_s && fault.id === id && fault.name === detail
      );
      if (activeFault) activeFault.end_s = time_s;
    }
  }

  /** @param {number} time_s */
  getStageAt(time_s) {
    const startedCount = countUpToTime(this.stages, (interval) => interval.start_s, time_s);
    return this.stages[startedCount - 1]?.name ?? "";
  }

  /**
   * Returns the index of the body that `vehicle` estimates: its leader in a leader-follower
   * formation, otherwise the target (-1 if there is none).
   * @param {number} vehicle
   */
  getTrackedBody(vehicle) {
    return this.run.outfits[vehicle].convoy?.leader ?? this.target;
  }
}

/** A time interval of the run at the full recording rate. */
export class Scene {
  /** @type {Passage[]} */ passages = [];

  /** @param {History} history @param {PackedScene} packed */
  constructor(history, packed) {
    const { run } = history;
    this.history = history;
    this.from_s = packed.from_s;
    this.to_s = packed.to_s;
    this.link_window_s = packed.link_window_s;
    this.plans = packed.plans;
    this.trail = unpackFrames(packed.trail, run.ids.length);
    this.frames = unpackFrames(packed.frames, run.ids.length);
    const rows = new Float32Array(decodeBase64(packed.passages).buffer);
    for (let i = 0; i < rows.length; i += 5) {
      const sent_s = this.from_s + rows[i];
      const end_s = this.from_s + rows[i + 1];
      const sender = rows[i + 2];
      const receiver = rows[i + 3];
      const fate = run.fates[rows[i + 4]];
      this.passages.push({ sent_s, end_s, sender, receiver, fate });
    }
    this.passages.sort((a, b) => a.sent_s - b.sent_s);
  }

  /**
   * Returns the passages that were sent in (`from_s`, `to_s`].
   * @param {number} from_s @param {number} to_s
   */
  getPassagesSent(from_s, to_s) {
    /** @param {number} time_s */
    const countSentBy = (time_s) =>
      countUpToTime(this.passages, (passage) => passage.sent_s, time_s);
    return this.passages.slice(countSentBy(from_s), countSentBy(to_s));
  }

  /**
   * Returns the snapshot at `requested_s`, clamped to the interval of this scene.
   * @param {number} requested_s @returns {Snapshot}
   */
  getSnapshot(requested_s) {
    const { history } = this;
    const time_s = clamp(requested_s, this.from_s, this.to_s);
    const pastFrames = sliceUpToTime(this.frames, time_s);
    const columns = interpolateFrames(
      pastFrames.at(-1) ?? this.frames[0],
      this.frames[pastFrames.length],
      time_s,
    );
    const routes = new Map();
    const grids = new Map();
    const dropoutVehicles = new Set();
    for (const plan of sliceUpToTime(this.plans, time_s)) {
      if (plan.route) routes.set(plan.vehicle, plan.route);
      if (plan.grid) grids.set(plan.vehicle, plan);
    }
    for (const { name, id, start_s, end_s } of history.faults) {
      if (name !== "dropout" || time_s < start_s || time_s >= end_s) continue;
      if (id) {
        dropoutVehicles.add(history.bodyIndexById.get(id));
      } else {
        for (let vehicle = 0; vehicle < history.vehicleCount; vehicle++) {
          dropoutVehicles.add(vehicle);
        }
      }
    }
    const recentFrames = [...this.trail, ...pastFrames.slice(1)];
    return { history, scene: this, time_s, columns, recentFrames, routes, grids, dropoutVehicles };
  }
}

const INTERPOLATED_COLUMNS = [
  "north_m",
  "east_m",
  "depth_m",
  "heading_deg",
  "speed_mps",
  "target_north_m",
  "target_east_m",
];

/**
 * Returns the columns at `time_s`. INTERPOLATED_COLUMNS are interpolated between `before` and
 * `after`; the others keep their values from `before`.
 * @param {Frame} before @param {Frame | undefined} after @param {number} time_s
 */
function interpolateFrames(before, after, time_s) {
  if (!after || after.time_s <= before.time_s) return before.columns;
  const fraction = (time_s - before.time_s) / (after.time_s - before.time_s);
  const columns = { ...before.columns };
  for (const name of INTERPOLATED_COLUMNS) {
    const next = after.columns[name];
    const isAngle = name === "heading_deg";
    columns[name] = before.columns[name].map((value, body) => {
      const change = (next[body] - value) || 0; // Hold the value if either end is NaN.
      return value + fraction * (isAngle ? wrapDegrees(change) : change);
    });
  }
  return columns;
}
