// The timeline of a run: a band of its stages, with faults and key events above it.
import {
  addCircle,
  addLine,
  clearCanvas,
  drawText,
  fillPath,
  setFont,
  strokePath,
} from "../common/canvas.js";
import { formatFixed, getDecimalCount } from "../common/format.js";
import { getTicks, getTickStep } from "../common/math.js";
import { COLOURS, getStageColour } from "../common/theme.js";

const STAGE_BAND = { top: 13, height: 20 };
const INSET_PX = 8;

/** @type {Map<string, string>} */
const EVENT_MARKER_COLOURS = new Map([
  ["detect", COLOURS.target],
  ["capture", COLOURS.target],
  ["collision", COLOURS.text],
  ["grounded", COLOURS.text],
  ["failsafe", COLOURS.text],
]);

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("../data/recording.js").History} history
 * @param {number} [time_s] The time of the playhead, if one is drawn.
 */
export function drawTimeline(canvas, history, time_s) {
  const { context, width } = clearCanvas(canvas);
  const end_s = Math.max(history.end_s, history.run.step_s);
  const bandBottom = STAGE_BAND.top + STAGE_BAND.height;
  /** @param {number} at_s */
  const timeToX = (at_s) => INSET_PX + (width - 2 * INSET_PX) * Math.min(at_s / end_s, 1);

  // Draw the stage band.
  setFont(context, 11, 500);
  for (const stage of [{ name: "", start_s: 0, end_s }, ...history.stages]) {
    const left = timeToX(stage.start_s);
    const length = timeToX(stage.end_s) - timeToX(stage.start_s);
    context.fillStyle = getStageColour(history.run.stages.indexOf(stage.name));
    context.fillRect(left, STAGE_BAND.top, length, STAGE_BAND.height);
    if (context.measureText(stage.name).width + 8 > length) continue;
    const middle = STAGE_BAND.top + STAGE_BAND.height / 2 + 0.5;
    drawText(context, stage.name, left + length / 2, middle, {
      colour: COLOURS.text,
      align: "center",
    });
  }

  // Draw the fault intervals and event markers.
  context.beginPath();
  for (const fault of history.faults) {
    context.rect(
      timeToX(fault.start_s),
      STAGE_BAND.top - 5,
      Math.max(timeToX(fault.end_s) - timeToX(fault.start_s), 2),
      3,
    );
  }
  fillPath(context, COLOURS.lost);
  let lastMarkerX = -Infinity;
  for (const event of history.events) {
    const colour = EVENT_MARKER_COLOURS.get(event.kind);
    if (!colour || timeToX(event.time_s) < lastMarkerX + 2) continue;
    lastMarkerX = timeToX(event.time_s);
    context.beginPath();
    addCircle(context, lastMarkerX, STAGE_BAND.top - 8, 2.5);
    fillPath(context, colour);
  }

  // Draw the time axis.
  const step_s = getTickStep(90 * end_s / width);
  setFont(context, 10.5);
  context.beginPath();
  for (const tick_s of getTicks(0, end_s, step_s)) {
    addLine(context, Math.round(timeToX(tick_s)) + 0.5, bandBottom, 0, 4);
    const align = timeToX(tick_s) > width - 30 ? "right" : "center";
    drawText(
      context,
      `${formatFixed(tick_s, getDecimalCount(step_s))} s`,
      timeToX(tick_s),
      bandBottom + 12,
      { align },
    );
  }
  strokePath(context, COLOURS.mutedText, 1, 0.6);

  // Draw the playhead.
  if (time_s === undefined) return;
  context.beginPath();
  context.rect(timeToX(time_s) - 1.5, STAGE_BAND.top - 4, 3, STAGE_BAND.height + 8);
  strokePath(context, "#fff", 2);
  fillPath(context, COLOURS.text);
}
