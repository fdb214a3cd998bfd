// Draws the figures of a run's report from the recording overview that is embedded in the page.
import { attachGestures, Camera } from "./chart/camera.js";
import {
  drawChart,
  fitBesideLegend,
  getFleetBounds,
  getRunBounds,
  resizeCamera,
} from "./chart/chart.js";
import { getElement } from "./common/dom.js";
import { History, Scene } from "./data/recording.js";
import { drawTimeline } from "./panels/timeline.js";

/** @param {string} id @param {(canvas: HTMLCanvasElement) => void} draw */
function addFigure(id, draw) {
  const canvas = getElement(id, HTMLCanvasElement);
  new ResizeObserver(() => draw(canvas)).observe(canvas);
  getElement(`save-${id}`, HTMLElement).addEventListener("click", () => {
    const link = document.createElement("a");
    link.href = canvas.toDataURL();
    link.download = `${id}.png`;
    link.click();
  });
}

/**
 * @param {string} id @param {import("./data/recording.js").Snapshot} snapshot
 * @param {import("./data/recording.js").Box} box @param {string[]} layersToHide
 */
function addChart(id, snapshot, box, layersToHide) {
  const canvas = getElement(id, HTMLCanvasElement);
  const camera = new Camera();
  const options = {
    selectedVehicle: -1,
    packetDisplay_s: 0,
    hiddenLayers: new Set(layersToHide),
    isStatic: true,
  };
  const redraw = () => drawChart(canvas, camera, snapshot, options);
  attachGestures(canvas, camera, { onMove: redraw, zoomRequiresCtrl: true });
  addFigure(id, () => {
    resizeCamera(camera, canvas);
    fitBesideLegend(camera, box);
    redraw();
  });
}

const packed = JSON.parse(getElement("recording", HTMLElement).textContent ?? "");
const runHistory = new History(packed.run);
runHistory.applyUpdate(packed.history);
const finalSnapshot = new Scene(runHistory, packed.scene).getSnapshot(Infinity);
addFigure("timeline", (canvas) => drawTimeline(canvas, runHistory));

// If the fleet ends in a small cluster, a second map shows it close up and takes the labels.
const referenceCamera = Object.assign(new Camera(), { width: 900, height: 500 });
const endsClustered = referenceCamera.getScaleToFit(getFleetBounds(finalSnapshot)) <
  referenceCamera.getScaleToFit(getRunBounds(finalSnapshot)) / 2;
const omittedLayers = ["packets", "sonar", "grid"];
const mapHiddenLayers = [...omittedLayers, "beliefs"];
if (endsClustered) mapHiddenLayers.push("labels");
addChart("map", finalSnapshot, getRunBounds(finalSnapshot), mapHiddenLayers);
if (endsClustered) {
  addChart("ending", finalSnapshot, getFleetBounds(finalSnapshot), [...omittedLayers, "routes"]);
} else {
  getElement("ending", HTMLElement).parentElement?.remove();
}
