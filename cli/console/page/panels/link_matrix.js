// The link matrix panel, and the outcome counts of recent packets.
import { clearCanvas, drawText, setFont, strokePath } from "../common/canvas.js";
import { createElement, getElement, setText } from "../common/dom.js";
import { formatFixed, formatName, truncateName } from "../common/format.js";
import { blendColours, COLOURS } from "../common/theme.js";
/** @typedef {import("../data/recording.js").Snapshot} Snapshot */
/** @typedef {Map<string, number>} OutcomeCounts */

const MAX_MATRIX_SIZE = 64;
const MAX_LABELLED_ROWS = 12;

/** @param {OutcomeCounts} outcomeCounts @param {string} fate */
function countOutcome(outcomeCounts, fate) {
  outcomeCounts.set(fate, (outcomeCounts.get(fate) ?? 0) + 1);
}

/** @param {OutcomeCounts} outcomeCounts */
function getDeliveryRatio(outcomeCounts) {
  const total = [...outcomeCounts.values()].reduce((sum, count) => sum + count, 0);
  return (outcomeCounts.get("delivered") ?? 0) / total;
}

/**
 * Draws one cell, coloured from red (all lost) to green (all delivered). A link that is out of
 * range is grey.
 * @param {import("../common/canvas.js").Context2D} context
 * @param {OutcomeCounts | undefined} outcomeCounts
 * @param {number} x @param {number} y @param {number} width @param {number} height
 */
function drawLink(context, outcomeCounts, x, y, width, height) {
  const fraction = outcomeCounts ? getDeliveryRatio(outcomeCounts) : 0;
  const isOutOfRange = outcomeCounts?.size === 1 && outcomeCounts.has("range");
  const saturation = isOutOfRange ? 0 : Math.abs(2 * fraction - 1);
  const endColour = fraction < 0.5 ? [208, 86, 132] : [98, 180, 156];
  const blended = blendColours([243, 236, 218], endColour, saturation);
  if (!outcomeCounts) context.fillStyle = "#f4f6f8";
  else if (isOutOfRange) context.fillStyle = "#d9dee2";
  else context.fillStyle = `rgb(${blended.join(" ")})`;
  context.fillRect(x, y, width, height);
  if (!outcomeCounts || width < 24) return;
  const colour = fraction < 0.1 && !isOutOfRange ? "#fff" : COLOURS.text;
  drawText(context, formatFixed(100 * fraction), x + width / 2, y + height / 2 + 0.5, {
    colour,
    align: "center",
  });
}

/**
 * Returns the indices of all vehicles or, in a large fleet, of those nearest to `selectedVehicle`.
 * @param {Snapshot} snapshot @param {number} selectedVehicle
 */
function selectMatrixVehicles({ history, columns }, selectedVehicle) {
  const vehicles = [...history.run.outfits.keys()];
  if (vehicles.length <= MAX_MATRIX_SIZE) return vehicles;
  const distances = vehicles.map((body) =>
    Math.hypot(
      columns.north_m[body] - columns.north_m[selectedVehicle],
      columns.east_m[body] - columns.east_m[selectedVehicle],
    )
  );
  vehicles.sort((a, b) => distances[a] - distances[b]);
  const nearest = vehicles.slice(0, MAX_MATRIX_SIZE / 2);
  return nearest.sort((a, b) => a - b);
}

export class LinkMatrix {
  canvas = getElement("matrix", HTMLCanvasElement);
  /** @type {Map<string, OutcomeCounts>} */ #links = new Map();
  /** @type {number[]} */ #matrixVehicles = [];
  #layout = { x: 0, y: 0, cellWidth: 1, cellHeight: 1 };

  /** @param {import("../data/recording.js").Run} run @param {(vehicle: number) => void} onSelect */
  constructor(run, onSelect) {
    this.run = run;
    this.canvas.hidden = !run.lists_packets;
    this.canvas.style.height = `${Math.min(16 + 33 * run.outfits.length, 190)}px`;
    this.canvas.addEventListener("click", (event) => {
      const [sender] = this.#getLinkAt(event);
      if (sender !== undefined) onSelect(sender);
    });
    this.canvas.addEventListener("pointermove", (event) => {
      const [sender, receiver] = this.#getLinkAt(event);
      const outcomeCounts = this.#links.get(`${sender} ${receiver}`);
      const counts = [...outcomeCounts ?? []].map(([fate, count]) => `${count} ${formatName(fate)}`)
        .join(", ");
      this.canvas.title = outcomeCounts
        ? `${run.ids[sender]} to ${run.ids[receiver]}: ${counts}`
        : "";
    });
  }

  /** @param {MouseEvent} event */
  #getLinkAt({ offsetX, offsetY }) {
    const { x, y, cellWidth, cellHeight } = this.#layout;
    const row = Math.floor((offsetY - y) / cellHeight);
    const column = Math.floor((offsetX - x) / cellWidth);
    return [this.#matrixVehicles[row], this.#matrixVehicles[column]];
  }

  /** @param {Snapshot} snapshot @param {number} selectedVehicle */
  update(snapshot, selectedVehicle) {
    const { scene, time_s } = snapshot;
    const caption = getElement("links-note", HTMLElement);
    if (!this.run.lists_packets) {
      setText(caption, "not recorded; set record.packets=all");
      return;
    }
    /** @type {OutcomeCounts} */
    const totals = new Map();
    this.#links.clear();
    const passages = scene.getPassagesSent(time_s - scene.link_window_s, time_s);
    for (const { sender, receiver, fate, end_s } of passages) {
      if (end_s > time_s) continue;
      const outcomeCounts = this.#links.get(`${sender} ${receiver}`) ?? new Map();
      this.#links.set(`${sender} ${receiver}`, outcomeCounts);
      countOutcome(outcomeCounts, fate);
      countOutcome(totals, fate);
    }
    setText(caption, `% delivered, last ${formatFixed(Math.min(scene.link_window_s, time_s))} s`);
    this.#matrixVehicles = selectMatrixVehicles(snapshot, selectedVehicle);
    this.#drawMatrix(selectedVehicle);
    const rows = [...totals].sort((a, b) => b[1] - a[1]).map(([fate, count]) => {
      const row = createElement(
        "li",
        createElement("b", formatFixed(count)),
        ` ${formatName(fate)}`,
      );
      row.dataset.fate = fate;
      return row;
    });
    getElement("fates", HTMLElement).replaceChildren(
      ...(rows.length ? rows : [createElement("li", "no packets")]),
    );
  }

  /**
   * Draws the matrix with one row per sender and one column per receiver.
   * @param {number} selectedVehicle
   */
  #drawMatrix(selectedVehicle) {
    const { context, width, height } = clearCanvas(this.canvas);
    const matrixVehicles = this.#matrixVehicles;
    const hasLabels = matrixVehicles.length <= MAX_LABELLED_ROWS;
    const [x, y] = [hasLabels ? 60 : 34, 16];
    const cellWidth = Math.min((width - x) / matrixVehicles.length, 72);
    const cellHeight = Math.min((height - y) / matrixVehicles.length, 40);
    let gap = 0;
    if (cellHeight > 12) gap = 2;
    else if (cellHeight > 4) gap = 1;
    this.#layout = { x, y, cellWidth, cellHeight };
    setFont(context, 10.5);
    drawText(context, hasLabels ? "from \\ to" : "from", 0, hasLabels ? 7 : y + 6);
    if (!hasLabels) drawText(context, "to", x, 7);
    matrixVehicles.forEach((sender, row) => {
      matrixVehicles.forEach((receiver, column) => {
        if (sender === receiver) return;
        const outcomeCounts = this.#links.get(`${sender} ${receiver}`);
        drawLink(
          context,
          outcomeCounts,
          x + column * cellWidth,
          y + row * cellHeight,
          cellWidth - gap,
          cellHeight - gap,
        );
      });
      if (!hasLabels) return;
      const id = this.run.ids[sender];
      const colour = sender === selectedVehicle ? COLOURS.text : COLOURS.mutedText;
      const columnLabel = cellWidth >= 34
        ? truncateName(id, Math.floor(cellWidth / 6))
        : id.match(/\d{1,2}$/)?.[0] ?? [...id][0];
      drawText(context, truncateName(id, 9), x - 6, y + (row + 0.5) * cellHeight, {
        colour,
        align: "right",
      });
      drawText(context, columnLabel, x + (row + 0.5) * cellWidth, 7, { colour, align: "center" });
    });
    if (hasLabels) return;
    context.beginPath();
    context.rect(
      x,
      y + matrixVehicles.indexOf(selectedVehicle) * cellHeight,
      matrixVehicles.length * cellWidth,
      cellHeight,
    );
    strokePath(context, COLOURS.text, 1, 0.7);
  }
}
