// The playhead and its buttons. At the end of a live recording they control the world; at any
// other time they control playback.
import { createElement, getElement, setText } from "../common/dom.js";
import { formatFixed, getDecimalCount } from "../common/format.js";
import { clamp } from "../common/math.js";

// A speed of 0 selects the maximum speed.
const SPEEDS = [1, 10, 30, 100, 1000, 0];
const MAX_SPEED_PLAYBACK_DURATION_S = 10;

// A live recording grows in steps, so the playhead lags by this time to move smoothly.
const LIVE_LAG_S = 0.55;

export class PlaybackControls {
  time_s = 0;
  #isAtEnd = true;
  #isPlaying = false;
  #speed = 100;
  #catchUp = { end_s: -1, paused: false, rate: 0 };
  #scrubber = getElement("scrubber", HTMLInputElement);

  /** @param {import("../data/api_client.js").ApiClient} client @param {() => void} onChange */
  constructor(client, onChange) {
    this.client = client;
    this.onChange = onChange;
    this.time_s = client.history.end_s;
    if (!client.history.hasTarget) this.#speed = 10;
    getElement("play", HTMLElement).addEventListener("click", () => this.togglePlayback());
    getElement("step", HTMLElement).addEventListener("click", () => this.step(1));
    getElement("go-live", HTMLElement).addEventListener("click", () => this.seek(Infinity));
    this.#scrubber.addEventListener("input", () => this.seek(this.#scrubber.valueAsNumber));
    this.speedButtons = SPEEDS.map((speed) => {
      const button = createElement("button", speed ? `${speed}×` : "Max");
      button.addEventListener("click", () => this.#setSpeed(speed));
      return button;
    });
    getElement("speeds", HTMLElement).append(...this.speedButtons);
  }

  get #controlsWorld() {
    return this.#isAtEnd && this.client.live;
  }

  get #isRunning() {
    return this.#controlsWorld ? this.client.status?.state !== "paused" : this.#isPlaying;
  }

  get #frameInterval_s() {
    const { every_s, step_s } = this.client.history.run;
    return Math.max(every_s, step_s);
  }

  /** The playback rate, in simulated seconds per second. */
  get rate() {
    const { end_s } = this.client.history;
    if (this.#isAtEnd) return this.time_s < end_s ? this.#catchUp.rate : 0;
    if (!this.#isPlaying) return 0;
    return this.#speed || end_s / MAX_SPEED_PLAYBACK_DURATION_S;
  }

  /** @param {number} time_s */
  seek(time_s) {
    const { end_s } = this.client.history;
    this.time_s = clamp(time_s, 0, end_s);
    this.#isAtEnd = time_s >= end_s;
    if (this.#isAtEnd) this.#isPlaying = false;
    this.onChange();
  }

  togglePlayback() {
    if (this.#controlsWorld) return this.client.sendCommand(this.#isRunning ? "pause" : "resume");
    this.#isPlaying = !this.#isPlaying;
    this.seek(this.#isAtEnd ? 0 : this.time_s);
  }

  /**
   * Steps to the next recorded frame if `direction` is 1, or to the previous one if it is -1.
   * @param {1 | -1} direction
   */
  step(direction) {
    const { status, history: { run } } = this.client;
    /** @param {number} from_s */
    const getAdjacentFrameTime = (from_s) => {
      const frameIndex = Math.floor(direction * from_s / this.#frameInterval_s + 1e-6) + 1;
      return direction * frameIndex * this.#frameInterval_s;
    };
    if (this.#controlsWorld && direction > 0) {
      const from_s = status?.state === "paused"
        ? Math.max(status.sim_time_s, this.client.history.end_s)
        : 0;
      const stepCount = Math.ceil((getAdjacentFrameTime(from_s) - from_s) / run.step_s - 1e-6);
      return this.client.sendCommand("step", `${stepCount}`);
    }
    this.#isPlaying = false;
    this.seek(getAdjacentFrameTime(this.time_s));
  }

  /** @param {number} speed */
  #setSpeed(speed) {
    if (this.#controlsWorld) this.client.sendCommand("speed", `${speed}`);
    else this.#speed = speed;
    this.onChange();
  }

  /** @param {number} elapsed_s The wall-clock time since the previous call. */
  advance(elapsed_s) {
    const { live, status, history: { end_s } } = this.client;
    const paused = !this.#isRunning;
    if (this.#isAtEnd && (end_s !== this.#catchUp.end_s || paused !== this.#catchUp.paused)) {
      const frameInterval_s = status?.speed ? this.#frameInterval_s / status.speed : 0;
      const lag_s = paused ? 0.2 : Math.max(LIVE_LAG_S, 1.2 * frameInterval_s);
      this.#catchUp = { end_s, paused, rate: (end_s - this.time_s) / lag_s };
    }
    const time_s = this.#isAtEnd && !live ? end_s : this.time_s + this.rate * elapsed_s;
    if (time_s !== this.time_s) {
      if (this.#isAtEnd) this.time_s = Math.min(time_s, end_s);
      else this.seek(time_s);
      this.onChange();
    }
  }

  /** @param {number} displayed_s The simulated time that the chart shows. */
  update(displayed_s) {
    const { live, status, history: { end_s, run } } = this.client;
    setText(
      getElement("clock", HTMLElement),
      `${formatFixed(displayed_s, Math.max(getDecimalCount(run.step_s), 1))} s`,
    );
    setText(getElement("play", HTMLElement), this.#isRunning ? "Pause" : "Play");
    getElement("go-live", HTMLElement).hidden = !live || this.#isAtEnd;
    const speed = this.#controlsWorld ? status?.speed ?? 0 : this.#speed;
    this.speedButtons.forEach((button, i) => {
      button.ariaPressed = `${SPEEDS[i] === speed}`;
    });
    this.#scrubber.max = `${end_s}`;
    this.#scrubber.value = `${this.time_s}`;
  }
}
