// The client of the console server's HTTP API. At most one request of each kind is in flight, so a
// slow page polls less often and builds no backlog.
import { History, Scene } from "./recording.js";

/**
 * @typedef {{state: string, sim_time_s: number, speed: number | null}} Status
 * @typedef {{number: number, kind: string, vehicles: string[], start_s: number | null}} Fault
 * @typedef {{generation: number, live: boolean, closing: boolean, history:
 *   import("./recording.js").PackedHistory | null}} HistoryUpdate
 */

const LIVE_POLL_MS = 120;
const IDLE_POLL_MS = 600;
const WORLD_POLL_MS = 1000;

// Packets are recorded on arrival, so a scene that ends within this time of the end of the
// recording may still gain packets.
const PACKET_ARRIVAL_WINDOW_S = 10;

/** @param {number} duration_ms */
function sleep(duration_ms) {
  return new Promise((resolve) => setTimeout(resolve, duration_ms));
}

/** @param {string} path @param {[string, string | number][]} query */
async function fetchJson(path, query = [], method = "GET") {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  const search = new URLSearchParams({ token });
  for (const [key, value] of query) search.append(key, `${value}`);
  const response = await fetch(`${path}?${search}`, { method });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export class ApiClient {
  /** @type {Scene | null} */ scene = null;
  /** @type {Status | null} */ status = null;
  /** @type {Fault[]} */ faults = [];
  live = false;
  closed = false;
  commandError = "";
  #generation;
  #isFetching = false;
  #isSceneStale = false;

  /**
   * Polls until the server has a recording, and returns a client for it. The client calls
   * `onChange` whenever its data changes.
   * @param {() => void} onChange
   */
  static async open(onChange) {
    while (true) {
      /** @type {HistoryUpdate} */
      const update = await fetchJson("history", [["watching", 1]]);
      if (update.history) {
        const history = new History(await fetchJson("run"));
        return new ApiClient(history, update, onChange);
      }
      await sleep(IDLE_POLL_MS);
    }
  }

  /** @param {History} history @param {HistoryUpdate} update @param {() => void} onChange */
  constructor(history, update, onChange) {
    this.history = history;
    this.onChange = onChange;
    this.#generation = update.generation;
    this.#applyUpdate(update);
  }

  /** @param {HistoryUpdate} update */
  #applyUpdate(update) {
    const { history, scene } = this;
    if (update.generation !== this.#generation) {
      location.reload();
      return;
    }
    if (!update.history) return;
    const hasGrown = update.history.end_s !== history.end_s;
    const hasChanged = hasGrown || update.live !== this.live ||
      update.history.state !== history.state ||
      update.history.events.length > 0;
    if (hasGrown && scene && scene.to_s > history.end_s - PACKET_ARRIVAL_WINDOW_S) {
      this.#isSceneStale = true;
    }
    this.live = update.live;
    history.applyUpdate(update.history);
    if (hasChanged) this.onChange();
  }

  /** Polls for history updates until the server announces that it is closing. */
  async pollUpdates() {
    const { history } = this;
    let lastRefresh_ms = -Infinity;
    while (!this.closed) {
      if (this.live && performance.now() > lastRefresh_ms + WORLD_POLL_MS) {
        lastRefresh_ms = performance.now();
        await this.#refreshStatus();
      }
      await sleep(this.live || history.state === "reading" ? LIVE_POLL_MS : IDLE_POLL_MS);
      /** @type {HistoryUpdate} */
      const update = await fetchJson("history", [
        ["watching", 1],
        ["stride", history.stride],
        ["frames", history.overview.length],
        ["events", history.events.length],
      ]);
      this.#applyUpdate(update);
      this.closed = update.closing;
    }
    await this.#fetchScene(history.end_s, 0);
  }

  /** @param {string} verb @param {string[]} values */
  #postControl(verb, values = []) {
    /** @type {[string, string][]} */
    const query = values.map((value) => ["argument", value]);
    return fetchJson("control", [["verb", verb], ...query], "POST");
  }

  async #refreshStatus() {
    this.status = (await this.#postControl("status")).reply ?? this.status;
    this.faults = (await this.#postControl("faults")).reply ?? this.faults;
    this.onChange();
  }

  /**
   * Sends the `shoal ctl` command `verb` with the arguments `values`. Sets `commandError` to the
   * reason if the world rejects it.
   * @param {string} verb @param {string[]} values
   */
  async sendCommand(verb, ...values) {
    const response = await this.#postControl(verb, values);
    this.commandError = response.error ?? "";
    await this.#refreshStatus();
  }

  /** @param {number} at_s @param {number} span_s */
  async #fetchScene(at_s, span_s) {
    this.#isFetching = true;
    this.#isSceneStale = false;
    /** @type {import("./recording.js").PackedScene | null} */
    const packed = await fetchJson("scene", [["at_s", at_s], ["span_s", span_s]]);
    if (packed?.frames.times_s.length) this.scene = new Scene(this.history, packed);
    else await sleep(LIVE_POLL_MS);
    this.#isFetching = false;
    this.onChange();
  }

  /**
   * Fetches a new scene unless the current one covers `time_s` and the next 0.35 s of playback.
   * @param {number} time_s @param {number} rate The playback rate, in simulated seconds per second.
   */
  prefetchScene(time_s, rate) {
    const { scene, history: { end_s, run } } = this;
    const lookahead_s = Math.min(time_s + 0.35 * rate, end_s);
    const isCovered = scene && !this.#isSceneStale && time_s >= scene.from_s - 1e-6 &&
      lookahead_s <= scene.to_s + 1e-6;
    if (!isCovered && !this.#isFetching && !this.closed) {
      this.#fetchScene(time_s, rate ? Math.max(1.5 * rate, 2 * run.every_s) : 0);
    }
  }
}
