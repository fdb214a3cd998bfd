// The colours of every drawing. The hues are distinguishable with colour-vision deficiency.

export const COLOURS = {
  text: "#1f2a33",
  mutedText: "#5d6973",
  border: "#d9dee2",
  sea: "#f2f7fa",
  uncharted: "#e9ebec",
  obstacle: "#c3cbd1",
  land: "#c9c6ac",
  target: "#d55e00",
  noiseSource: "#8d7b68",
  grid: "#e69f00",
  swept: "#56b4e9",
  delivered: "#3f9d84",
  lost: "#c2185b",
};

const FLEET_COLOURS = ["#0072b2", "#009e73", "#7b52ab", "#3aa5dc", "#8a6d00", "#44546a"];

const STAGE_COLOURS = ["#c5dcec", "#f6dfa9", "#bfe3d5", "#f1bd9b"];
const NO_STAGE_COLOUR = "#e6ebef";

/**
 * Returns the colour of the stage at `stageIndex` in `run.stages`, where 0 or less means no stage.
 * @param {number} stageIndex
 */
export function getStageColour(stageIndex) {
  return stageIndex > 0 ? STAGE_COLOURS[(stageIndex - 1) % STAGE_COLOURS.length] : NO_STAGE_COLOUR;
}

/**
 * Returns the colour of `vehicle`. If `vehicleCount` exceeds the palette, all vehicles share one.
 * @param {number} vehicle @param {number} vehicleCount
 */
export function getVehicleColour(vehicle, vehicleCount) {
  return FLEET_COLOURS[vehicleCount <= FLEET_COLOURS.length ? vehicle : 0];
}

/** @param {number[]} from @param {number[]} to @param {number} fraction */
export function blendColours(from, to, fraction) {
  return from.map((channel, i) => channel + fraction * (to[i] - channel));
}
