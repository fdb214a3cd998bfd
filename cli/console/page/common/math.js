// Numeric helpers: clamping, angles, axis ticks and binary search by time.

/** @param {number} value @param {number} min @param {number} max */
export function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}

/**
 * Returns `degrees` wrapped to [-180, 180].
 * @param {number} degrees
 */
export function wrapDegrees(degrees) {
  return degrees - 360 * Math.round(degrees / 360);
}

/**
 * Returns the smallest value of 1, 2 or 5 times a power of ten that is at least `size`.
 * @param {number} size
 */
export function getTickStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}

/**
 * Returns the multiples of `step` in [`min`, `max`], at most 200 of them.
 * @param {number} min @param {number} max @param {number} step
 */
export function getTicks(min, max, step) {
  const first = Math.ceil(min / step);
  const length = clamp(Math.floor(max / step) - first + 1, 0, 200);
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/**
 * Returns how many of `items`, which are sorted by time, have a time of at most `time_s`.
 * @template Item
 * @param {Item[]} items @param {(item: Item) => number} getTime @param {number} time_s
 */
export function countUpToTime(items, getTime, time_s) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (getTime(items[middle]) <= time_s + 1e-9) low = middle + 1;
    else high = middle;
  }
  return low;
}
