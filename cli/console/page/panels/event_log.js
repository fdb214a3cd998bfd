// The event log panel. Clicking an event seeks to its time.
import { createElement, getElement } from "../common/dom.js";
import { formatFixed, formatName } from "../common/format.js";
import { countUpToTime } from "../common/math.js";

const MAX_EVENT_ROWS = 50;

export class EventLog {
  #renderedEventCount = -1;

  /** @param {(time_s: number) => void} onSeek */
  constructor(onSeek) {
    this.onSeek = onSeek;
  }

  /** @param {import("../data/recording.js").Snapshot} snapshot */
  update({ history: { events, omittedEventCount }, time_s }) {
    const count = countUpToTime(events, (event) => event.time_s, time_s);
    getElement("log-note", HTMLElement).hidden = !omittedEventCount;
    if (count === this.#renderedEventCount) return;
    this.#renderedEventCount = count;
    const latestEvents = events.slice(Math.max(count - MAX_EVENT_ROWS, 0), count);
    const rows = latestEvents.reverse().map((event) => {
      const text = createElement(
        "span",
        createElement("i", event.id),
        " ",
        createElement("b", formatName(event.kind)),
        ` ${event.detail}`,
      );
      const row = createElement(
        "li",
        createElement("time", `${formatFixed(event.time_s)} s`),
        text,
      );
      row.title = text.textContent ?? "";
      row.addEventListener("click", () => this.onSeek(event.time_s));
      return row;
    });
    getElement("log", HTMLElement).replaceChildren(...rows);
  }
}
