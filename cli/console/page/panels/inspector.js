// The inspector panel: the selected vehicle's estimates beside the ground truth.
import { createElement, getElement, setText } from "../common/dom.js";
import { formatFixed } from "../common/format.js";
import { wrapDegrees } from "../common/math.js";
/** @typedef {import("../data/recording.js").Snapshot} Snapshot */

/** @param {number} heading_deg */
function formatHeading(heading_deg) {
  const tenths = Math.round(10 * heading_deg);
  const wrappedTenths = (tenths % 3600 + 3600) % 3600;
  return formatFixed(wrappedTenths / 10, 1);
}

/** @param {number} error */
function formatSigned(error, decimals = 1) {
  return (Number(error.toFixed(decimals)) > 0 ? "+" : "") + formatFixed(error, decimals);
}

/** @param {Snapshot} snapshot @param {number} body */
function getNavigationRows({ columns }, body) {
  /**
   * @param {string} name @param {string} truthColumn @param {string} errorColumn
   * @param {number} decimals
   */
  const makeRow = (name, truthColumn, errorColumn, decimals) => {
    const truth = columns[truthColumn][body];
    const error = columns[errorColumn][body];
    const cells = [truth + error, truth].map((value) =>
      truthColumn === "heading_deg" ? formatHeading(value) : formatFixed(value, decimals)
    );
    return [name, ...cells, formatSigned(error, decimals)];
  };
  return [
    makeRow("North (m)", "north_m", "north_error_m", 1),
    makeRow("East (m)", "east_m", "east_error_m", 1),
    makeRow("Depth (m)", "depth_m", "depth_error_m", 1),
    makeRow("Heading (°)", "heading_deg", "heading_error_deg", 1),
    makeRow("Speed (m/s)", "speed_mps", "speed_error_mps", 2),
  ];
}

/**
 * Returns the table rows for the range and bearing from `body` to its target or leader.
 * @param {Snapshot} snapshot @param {number} body
 */
function getTrackedBodyRows({ columns, history }, body) {
  const trackedBody = history.getTrackedBody(body);
  if (trackedBody < 0 || trackedBody === body) return [];
  /** @param {number} north_m @param {number} east_m @param {number} heading_deg */
  const toRangeAndBearing = (north_m, east_m, heading_deg) => [
    Math.hypot(north_m, east_m),
    wrapDegrees(Math.atan2(east_m, north_m) * 180 / Math.PI - heading_deg),
  ];
  const north_m = columns.north_m[body];
  const east_m = columns.east_m[body];
  const heading_deg = columns.heading_deg[body];
  const [range_m, bearing_deg] = toRangeAndBearing(
    columns.north_m[trackedBody] - north_m,
    columns.east_m[trackedBody] - east_m,
    heading_deg,
  );
  const [estimatedRange_m, estimatedBearing_deg] = toRangeAndBearing(
    columns.target_north_m[body] - north_m - columns.north_error_m[body],
    columns.target_east_m[body] - east_m - columns.east_error_m[body],
    heading_deg + columns.heading_error_deg[body],
  );
  const [name, decimals] = trackedBody === history.target ? ["Target", 0] : ["Leader", 2];
  return [
    [
      `${name} range (m)`,
      formatFixed(estimatedRange_m, decimals),
      formatFixed(range_m, decimals),
      formatSigned(estimatedRange_m - range_m, decimals),
    ],
    [
      "and bearing (°)",
      formatFixed(estimatedBearing_deg, 1),
      formatFixed(bearing_deg, 1),
      formatSigned(wrapDegrees(estimatedBearing_deg - bearing_deg)),
    ],
  ];
}

/**
 * Returns the table rows for the stage and leader of `body`. A vehicle is a leader if it reports
 * itself as its leader.
 * @param {Snapshot} snapshot @param {number} body
 */
function getTeamRows({ columns, history, time_s }, body) {
  const { run } = history;
  if (run.outfits[body].behaviour !== "mission") return [];
  const leaders = run.ids.filter((_, other) =>
    columns.leader[other] === other + 1 && !columns.lost[other]
  );
  const stage = columns.stage[body] ? run.stages[columns.stage[body]] : "–";
  return [
    ["Stage", stage, history.getStageAt(time_s) || "–", ""],
    ["Leader", run.ids[columns.leader[body] - 1] ?? "–", leaders.join(", ") || "none", ""],
  ];
}

/** @param {Snapshot} snapshot @param {number} body */
function describeLastReception({ scene, time_s, history: { run } }, body) {
  const reception = scene.getPassagesSent(-Infinity, time_s)
    .filter(({ receiver, fate, end_s }) =>
      receiver === body && fate === "delivered" && end_s <= time_s
    )
    .at(-1);
  if (reception) {
    return `heard ${run.ids[reception.sender]}, ${formatFixed(time_s - reception.end_s)} s ago`;
  }
  return scene.passages.length ? "has heard nobody lately" : "";
}

/** @param {Snapshot} snapshot @param {number} body */
export function updateInspector(snapshot, body) {
  const { hull, behaviour } = snapshot.history.run.outfits[body];
  let state;
  if (snapshot.columns.lost[body]) state = "lost";
  else if (snapshot.dropoutVehicles.has(body)) state = "link cut";
  else state = describeLastReception(snapshot, body);
  setText(
    getElement("outfit", HTMLElement),
    [hull.model, behaviour, state].filter(Boolean).join(" · "),
  );

  const rows = [getNavigationRows, getTrackedBodyRows, getTeamRows].flatMap((getRows) =>
    getRows(snapshot, body)
  );
  const table = getElement("beliefs", HTMLTableSectionElement);
  if (table.rows.length !== rows.length) {
    table.replaceChildren(
      ...rows.map(() =>
        createElement("tr", ...["th", "td", "td", "td"].map((tag) => createElement(tag)))
      ),
    );
  }
  rows.forEach((cells, row) => {
    cells.forEach((text, cell) => setText(table.rows[row].cells[cell], text));
    const [, believed, truth, error] = cells;
    const differs = !error && believed !== truth && believed !== "–";
    table.rows[row].classList.toggle("differs", differs);
  });
}
