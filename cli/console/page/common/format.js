// Formatting of numbers and names for display.
import { clamp } from "./math.js";

/**
 * Formats `value` with `decimals` digits and thousands separators. Returns a dash if it is not
 * finite.
 * @param {number} value
 */
export function formatFixed(value, decimals = 0) {
  if (!Number.isFinite(value)) return "–";
  const [integerDigits, fractionDigits] = Math.abs(value).toFixed(decimals).split(".");
  const sign = Number(value.toFixed(decimals)) < 0 ? "−" : "";
  const groupedDigits = integerDigits.replace(/\B(?=(\d{3})+$)/g, ",");
  return sign + groupedDigits + (fractionDigits ? `.${fractionDigits}` : "");
}

/**
 * Returns the number of decimal digits that distinguishes the multiples of `step`.
 * @param {number} step
 */
export function getDecimalCount(step) {
  return clamp(Math.ceil(-Math.log10(step) - 1e-9), 0, 6);
}

/**
 * Formats `length_m` in m or km, with the precision of `step_m`.
 * @param {number} length_m
 */
export function formatMetres(length_m, step_m = length_m) {
  return step_m >= 1000
    ? `${formatFixed(length_m / 1000, getDecimalCount(step_m / 1000))} km`
    : `${formatFixed(length_m, getDecimalCount(step_m))} m`;
}

/**
 * Returns an identifier such as half_duplex with spaces for underscores.
 * @param {string} name
 */
export function formatName(name) {
  return name.replaceAll("_", " ");
}

/**
 * Returns `name` limited to `maxLength` characters, with an ellipsis in place of its start.
 * @param {string} name
 */
export function truncateName(name, maxLength = 24) {
  const characters = [...name];
  return characters.length > maxLength ? `…${characters.slice(1 - maxLength).join("")}` : name;
}
