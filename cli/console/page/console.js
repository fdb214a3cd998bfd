// The console's entry point. It connects the API client, playback controls, chart and panels.
import { attachGestures, Camera } from "./chart/camera.js";
import {
  drawChart,
  drawLocator,
  fitBesideLegend,
  getFleetBounds,
  getRunBounds,
  resizeCamera,
} from "./chart/chart.js";
import { getElement, setText } from "./common/dom.js";
import { formatFixed, formatName } from "./common/format.js";
import { clamp } from "./common/math.js";
import { ApiClient } from "./data/api_client.js";
import { drawDepthView } from "./panels/depth_view.js";
import { EventLog } from "./panels/event_log.js";
import { updateInspector } from "./panels/inspector.js";
import { LinkMatrix } from "./panels/link_matrix.js";
import { PlaybackControls } from "./panels/playback_controls.js";
import { drawTimeline } from "./panels/timeline.js";
/** @typedef {import("./data/recording.js").Snapshot} Snapshot */

const PANEL_UPDATE_INTERVAL_MS = 200;
const PICK_RADIUS_PX = 24;

let isChartDirty = true;
let arePanelsDirty = true;

function requestRedraw() {
  isChartDirty = true;
  arePanelsDirty = true;
}

/** @param {string} text */
function setBanner(text) {
  const banner = getElement("banner", HTMLElement);
  setText(banner, text);
  banner.hidden = !text;
}

/**
 * Returns the CSS class and the text of the run state badge.
 * @param {ApiClient} client
 */
function describeState({ live, status, history }) {
  if (live && status && status.state !== "running") return ["idle", formatName(status.state)];
  if (live) {
    if (!status?.speed) return ["live", "live"];
    const decimals = status.speed % 1 ? 2 : 0;
    return ["live", `live at ${formatFixed(status.speed, decimals)}×`];
  }
  return history.outcome ? ["finished", history.outcome] : ["idle", history.state];
}

class Console {
  canvas = getElement("chart", HTMLCanvasElement);
  camera = new Camera();
  locatorCamera = new Camera();
  vehicleSelect = getElement("vehicle", HTMLSelectElement);
  /** @type {Set<string>} */ hiddenLayers = new Set();
  /** @type {Snapshot | null} */ snapshot = null;
  selectedVehicle = 0;
  // What the camera tracks: "all", "fleet", "centre" (the fleet at a fixed scale), "vehicle" or "".
  viewMode = "";
  #isEasing = false;
  #lastFrame_ms = 0;
  #lastPanelUpdate_ms = -Infinity;

  /** @param {ApiClient} client */
  constructor(client) {
    const { run, vehicleCount, hasTarget } = client.history;
    this.client = client;
    this.playback = new PlaybackControls(client, requestRedraw);
    this.linkMatrix = new LinkMatrix(run, (vehicle) => this.selectVehicle(vehicle));
    this.eventLog = new EventLog((time_s) => this.playback.seek(time_s));
    document.title = `${run.title} · Shoal`;
    setText(getElement("title", HTMLElement), run.title);
    for (const id of run.ids.slice(0, vehicleCount)) this.vehicleSelect.add(new Option(id));
    this.#setViewMode(client.live && hasTarget ? "fleet" : "all");
    this.#addEventListeners();
  }

  #addEventListeners() {
    attachGestures(this.canvas, this.camera, {
      onMove: (panned) => {
        if (panned || this.viewMode === "all") this.#setViewMode("");
        else if (this.viewMode === "fleet") this.#setViewMode("centre");
        else this.#setViewMode(this.viewMode);
      },
      onClick: (x, y) => this.#selectNearestVehicle(x, y),
    });
    new ResizeObserver(requestRedraw).observe(this.canvas);
    this.vehicleSelect.addEventListener(
      "change",
      () => this.selectVehicle(this.vehicleSelect.selectedIndex),
    );
    getElement("cut", HTMLElement).addEventListener("click", () => this.#toggleLink());
    for (const button of getElement("view-modes", HTMLElement).querySelectorAll("button")) {
      button.addEventListener("click", () => this.#setViewMode(button.value));
    }
    for (const checkbox of getElement("layers", HTMLElement).querySelectorAll("input")) {
      checkbox.addEventListener("change", () => {
        if (checkbox.checked) this.hiddenLayers.delete(checkbox.name);
        else this.hiddenLayers.add(checkbox.name);
        requestRedraw();
      });
    }
    addEventListener("keydown", (event) => this.#handleKeyDown(event));
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    /** @param {number} deltaY */
    const zoom = (deltaY) =>
      this.canvas.dispatchEvent(new WheelEvent("wheel", this.#getCentredWheelOptions(deltaY)));
    /** @type {Record<string, () => unknown>} */
    const actions = {
      " ": () => this.playback.togglePlayback(),
      "ArrowRight": () => this.playback.step(1),
      "ArrowLeft": () => this.playback.step(-1),
      "+": () => zoom(-200),
      "-": () => zoom(200),
    };
    const isHandledByControl = event.target === this.vehicleSelect ||
      (event.key === " " && event.target instanceof Element &&
        event.target.matches("button, [type=checkbox]"));
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (isHandledByControl || hasModifier || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }

  /**
   * Returns the options of a wheel event that scrolls by `deltaY` over the centre of the chart.
   * @param {number} deltaY
   */
  #getCentredWheelOptions(deltaY) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return { deltaY, clientX: left + width / 2, clientY: top + height / 2 };
  }

  /** @param {string} viewMode */
  #setViewMode(viewMode) {
    this.viewMode = viewMode;
    this.#isEasing = false;
    for (const button of getElement("view-modes", HTMLElement).querySelectorAll("button")) {
      button.ariaPressed = `${button.value === viewMode.replace("centre", "fleet")}`;
    }
    requestRedraw();
  }

  /** @param {number} vehicle */
  selectVehicle(vehicle) {
    this.selectedVehicle = vehicle;
    this.vehicleSelect.selectedIndex = vehicle;
    requestRedraw();
  }

  /** @param {number} x @param {number} y */
  #selectNearestVehicle(x, y) {
    if (!this.snapshot) return;
    const { camera, snapshot: { columns, history } } = this;
    const distances = history.run.outfits.map((_, body) =>
      Math.hypot(
        camera.toScreenX(columns.east_m[body]) - x,
        camera.toScreenY(columns.north_m[body]) - y,
      )
    );
    const minDistance = distances.reduce((a, b) => Math.min(a, b));
    if (minDistance < PICK_RADIUS_PX) this.selectVehicle(distances.indexOf(minDistance));
  }

  /** Returns the active dropout faults that affect only the selected vehicle. */
  #getActiveDropouts() {
    const id = this.client.history.run.ids[this.selectedVehicle];
    return this.client.faults.filter(({ kind, vehicles, start_s }) =>
      kind === "dropout" && vehicles.length === 1 && vehicles[0] === id &&
      start_s !== null && start_s <= (this.client.status?.sim_time_s ?? 0)
    );
  }

  async #toggleLink() {
    const dropouts = this.#getActiveDropouts();
    const id = this.client.history.run.ids[this.selectedVehicle];
    for (const { number } of dropouts) await this.client.sendCommand("clear", `${number}`);
    if (!dropouts.length) {
      await this.client.sendCommand("fault", "kind=dropout", `vehicles=${JSON.stringify([id])}`);
    }
  }

  /**
   * Positions the camera for the current view mode. The scale is smoothed over `elapsed_s`, so that
   * it does not jitter as the fleet moves.
   * @param {Snapshot} snapshot @param {number} elapsed_s
   */
  #updateCamera(snapshot, elapsed_s) {
    const { camera, viewMode } = this;
    resizeCamera(camera, this.canvas);
    if (viewMode === "vehicle") {
      camera.north_m = snapshot.columns.north_m[this.selectedVehicle];
      camera.east_m = snapshot.columns.east_m[this.selectedVehicle];
    } else if (viewMode === "all") {
      fitBesideLegend(camera, getRunBounds(snapshot));
    } else if (viewMode) {
      const box = getFleetBounds(snapshot);
      const ratio = viewMode === "centre" ? 1 : camera.getScaleToFit(box, 70) / camera.pixel_m;
      const fraction = this.#isEasing && this.playback.rate ? clamp(2 * elapsed_s, 0, 1) : 1;
      camera.fitBox(box, camera.pixel_m * ratio ** fraction);
      this.#isEasing = true;
    }
  }

  /** @param {Snapshot} snapshot */
  #updatePanels(snapshot) {
    const { client, selectedVehicle, locatorCamera } = this;
    const [className, text] = describeState(client);
    setText(getElement("state", HTMLElement), text);
    getElement("state", HTMLElement).className = className;
    setText(getElement("stage", HTMLElement), client.history.getStageAt(snapshot.time_s));
    const cutButton = getElement("cut", HTMLButtonElement);
    setText(
      cutButton,
      client.live && this.#getActiveDropouts().length ? "Restore link" : "Cut link",
    );
    cutButton.disabled = !client.live;
    if (!client.closed) setBanner(client.commandError);
    updateInspector(snapshot, selectedVehicle);
    this.linkMatrix.update(snapshot, selectedVehicle);
    this.eventLog.update(snapshot);
    this.playback.update(snapshot.time_s);

    const locatorCanvas = getElement("locator", HTMLCanvasElement);
    const box = getRunBounds(snapshot);
    locatorCanvas.hidden = this.camera.getScaleToFit(box) < 2.5 * this.camera.pixel_m;
    if (locatorCanvas.hidden) return;
    resizeCamera(locatorCamera, locatorCanvas);
    locatorCamera.fitBox(box, locatorCamera.getScaleToFit(box, 8));
    drawLocator(locatorCanvas, locatorCamera, snapshot, this.camera);
  }

  /** @param {number} now_ms */
  renderFrame(now_ms) {
    const { client, playback, selectedVehicle, hiddenLayers } = this;
    const elapsed_s = (now_ms - this.#lastFrame_ms) / 1000;
    this.#lastFrame_ms = now_ms;
    requestAnimationFrame((next_ms) => this.renderFrame(next_ms));
    playback.advance(elapsed_s);
    client.prefetchScene(playback.time_s, playback.rate);
    if (isChartDirty && client.scene) {
      isChartDirty = false;
      const snapshot = client.scene.getSnapshot(playback.time_s);
      this.snapshot = snapshot;
      const packetDisplay_s = clamp(0.4 * playback.rate, 6, 30);
      this.#updateCamera(snapshot, elapsed_s);
      drawChart(this.canvas, this.camera, snapshot, {
        selectedVehicle,
        hiddenLayers,
        packetDisplay_s,
      });
      drawDepthView(getElement("depth", HTMLCanvasElement), this.camera, snapshot, selectedVehicle);
      drawTimeline(getElement("timeline", HTMLCanvasElement), client.history, playback.time_s);
    }
    const nextPanelUpdate_ms = this.#lastPanelUpdate_ms + PANEL_UPDATE_INTERVAL_MS;
    if (arePanelsDirty && this.snapshot && now_ms > nextPanelUpdate_ms) {
      arePanelsDirty = false;
      this.#lastPanelUpdate_ms = now_ms;
      this.#updatePanels(this.snapshot);
    }
  }
}

/** @type {ApiClient | null} */
let activeClient = null;

function handleDisconnect() {
  if (activeClient) Object.assign(activeClient, { closed: true, live: false });
  const runTitle = activeClient?.history.run.title ?? "RUN";
  setBanner(`The console has closed. To open it again: shoal view ${runTitle}`);
  requestRedraw();
}

addEventListener("unhandledrejection", handleDisconnect);
activeClient = await ApiClient.open(requestRedraw);
new Console(activeClient).renderFrame(performance.now());
activeClient.pollUpdates().then(handleDisconnect);
