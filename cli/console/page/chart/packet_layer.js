// The chart's packet layer. A line grows from the sender, and ends in a dot if the packet is
// delivered or in a cross and the reason if it is lost.
import { addCircle, fillPath, strokePath } from "../common/canvas.js";
import { formatName } from "../common/format.js";
import { clamp } from "../common/math.js";
import { COLOURS } from "../common/theme.js";
import { PathClipper } from "./camera.js";
import { drawLossMarker } from "./symbols.js";
/** @typedef {import("./chart.js").RenderPass} RenderPass */
/** @typedef {import("../data/recording.js").Passage} Passage */

const MAX_TRANSIT_TIME_S = 10;
const MAX_DRAWN_PACKETS = 400;
const MAX_VEHICLES_WITH_ALL_PACKETS = 12;
const SYMBOL_CLEARANCE_PX = 13;

/**
 * Returns the latest arrived and the latest in-transit packet of each link. In a large fleet, where
 * they would hide the chart, returns only those of the selected vehicle.
 * @param {RenderPass} pass @param {number} packetDisplay_s
 */
function selectPassages(
  { snapshot: { scene, time_s, history }, selectedVehicle },
  packetDisplay_s,
) {
  /** @type {Map<string, Passage>} */
  const latest = new Map();
  for (
    const passage of scene.getPassagesSent(time_s - packetDisplay_s - MAX_TRANSIT_TIME_S, time_s)
  ) {
    const { sender, receiver, fate, end_s } = passage;
    const isRelevant = history.vehicleCount <= MAX_VEHICLES_WITH_ALL_PACKETS ||
      (fate !== "range" && (sender === selectedVehicle || receiver === selectedVehicle));
    if (isRelevant && end_s > time_s - packetDisplay_s) {
      latest.set(`${sender} ${receiver} ${end_s > time_s}`, passage);
    }
  }
  return [...latest.values()].slice(-MAX_DRAWN_PACKETS);
}

/** @param {RenderPass} pass */
export function drawPackets(pass) {
  const { context, camera, snapshot: { columns, time_s, history }, labels, legendItems } = pass;
  const packetDisplay_s = pass.packetDisplay_s *
    (history.vehicleCount > MAX_VEHICLES_WITH_ALL_PACKETS ? 4 : 1);
  for (const { sender, receiver, sent_s, end_s, fate } of selectPassages(pass, packetDisplay_s)) {
    const fromX = camera.toScreenX(columns.east_m[sender]);
    const fromY = camera.toScreenY(columns.north_m[sender]);
    const dx = camera.toScreenX(columns.east_m[receiver]) - fromX;
    const dy = camera.toScreenY(columns.north_m[receiver]) - fromY;
    const length = Math.hypot(dx, dy);
    if (length < 3 * SYMBOL_CLEARANCE_PX) continue;

    // Offset each line to its right to separate the two directions. A lost packet's line ends
    // before the receiver.
    const lost = fate !== "delivered";
    const endDistance = length - SYMBOL_CLEARANCE_PX - (lost ? Math.min(0.2 * length, 60) : 0);
    const progress = clamp((time_s - sent_s) / (end_s - sent_s || 1e-9), 0, 1);
    /** @param {number} distance @returns {[number, number]} */
    const getPointAt = (distance) => [
      fromX + (distance * dx - 3 * dy) / length,
      fromY + (distance * dy + 3 * dx) / length,
    ];
    const [x, y] = getPointAt(SYMBOL_CLEARANCE_PX + progress * (endDistance - SYMBOL_CLEARANCE_PX));
    const alpha = 1 - 0.6 * clamp((time_s - end_s) / packetDisplay_s, 0, 1);
    context.beginPath();
    const clipper = new PathClipper(context, camera);
    clipper.addPoint(...getPointAt(SYMBOL_CLEARANCE_PX));
    clipper.addPoint(x, y);
    if (!clipper.hasVisibleSegment) continue;
    strokePath(
      context,
      lost ? COLOURS.lost : COLOURS.delivered,
      1.1,
      0.85 * alpha,
      lost ? [5, 3] : [],
    );
    legendItems.add(lost ? "packet lost" : "packet delivered");
    if (lost && progress === 1) {
      drawLossMarker(context, x, y, alpha);
      labels.push({ text: formatName(fate), x, y, colour: COLOURS.lost, priority: 2, offset: 7 });
    } else {
      context.beginPath();
      addCircle(context, x, y, 2.4);
      fillPath(context, lost ? COLOURS.lost : COLOURS.delivered, alpha);
    }
  }
}
