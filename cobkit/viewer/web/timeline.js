// This module shows the run along time: a ruler with its stages, actions and findings, and lanes below it.

import { goToTick, showFinding } from "./commands.js";
import { button, byId, freshPen, onKeys, pointerIn, refill, scrollWithin } from "./dom.js";
import { curveLanes, threadLanes } from "./lanes.js";
import { clamp } from "./math.js";
import { sizeOf, state, update, watch } from "./store.js";

/** @import { Lane } from "./lanes.js" */

const RULER_HEIGHT = 34;
const FEWEST_TICKS = 20;
const LABEL_PIXELS = 70;

const ruler = byId("ruler", HTMLCanvasElement);
const chart = byId("chart", HTMLCanvasElement);
const size = sizeOf(ruler);
/** @type {Lane[]} */
let lanes = [];

/** Returns the first and the last tick that are in sight. */
const range = () => state.zoom ?? [0, state.run?.record.ticks ?? 1];
/** @param {number} tick */
const xOf = (tick) => ((tick - range()[0]) / (range()[1] - range()[0])) * size.width;
/** @param {number} x */
const tickAt = (x) => range()[0] + (x / size.width) * (range()[1] - range()[0]);

/** Starts the timeline. */
export function startTimeline() {
  watch(["run", "zoom", "repaints", "actions"], drawRuler);
  watch(["run", "zoom", "repaints"], placeMarkers);
  watch(["run", "lanes", "chosen"], listLanes);
  watch(["run", "lanes", "chosen", "zoom", "repaints"], drawLanes);
  watch(["run", "moment", "zoom", "repaints"], moveCursor);
  watch(["chosen", "lanes"], () => {
    const label = byId("lane-names").querySelector(".chosen");
    if (label) scrollWithin(byId("timeline"), label, RULER_HEIGHT);
  });
  for (const canvas of [ruler, chart]) {
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      const [x, y] = pointerIn(canvas, event);
      goToTick(tickAt(x));
      update({ isPlaying: false });
      if (canvas === chart) laneAt(y)?.choose();
    });
    canvas.addEventListener("pointermove", (event) => {
      const [x, y] = pointerIn(canvas, event);
      if (canvas.hasPointerCapture(event.pointerId)) goToTick(tickAt(x));
      else if (canvas === chart) chart.title = laneAt(y)?.describe(tickAt(x), tickAt(2) - tickAt(0)) ?? "";
    });
  }
  ruler.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.25 : 0.8, tickAt(pointerIn(ruler, event)[0]));
  });
  onKeys(ruler, { "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2) });
  byId("zoom-in").addEventListener("click", () => zoom(0.5));
  byId("zoom-out").addEventListener("click", () => zoom(2));
}

/**
 * @param {number} factor
 * @param {number} [fixed] This tick stays where it is.
 */
function zoom(factor, fixed = state.moment.tick) {
  const [first, last] = range();
  const length = Math.max(FEWEST_TICKS, (last - first) * factor);
  showFrom(fixed - ((fixed - first) * length) / (last - first), length);
}

/**
 * @param {number} tick
 * @param {number} length
 */
function showFrom(tick, length) {
  const spare = (state.run?.record.ticks ?? 0) - length;
  const first = clamp(tick, 0, spare);
  update({ zoom: spare > 0 ? [first, first + length] : null });
}

let followedTick = 0;

function moveCursor() {
  const { run, moment } = state;
  const [first, last] = range();
  if (!run) return;
  if (moment.tick !== followedTick && (moment.tick < first || moment.tick > last)) {
    showFrom(moment.tick - (last - first) / 4, last - first);
  }
  followedTick = moment.tick;
  byId("cursor").style.transform = `translateX(${clamp(xOf(moment.tick), 0, size.width - 2)}px)`;
  Object.assign(ruler, { ariaValueMax: run.record.ticks, ariaValueNow: moment.tick, ariaValueText: run.time(moment.tick) });
}

function drawRuler() {
  if (!state.run || size.width === 0) return;
  const { ticks, rate } = state.run.record;
  const stages = [...state.run.record.stages];
  for (const { tick, label } of state.actions) stages.push([tick, label]);
  const pen = freshPen(ruler, size.width, RULER_HEIGHT);
  stages.forEach(([tick, name], index) => {
    const [left, right] = [Math.max(0, xOf(tick)), xOf(stages[index + 1]?.[0] ?? ticks)];
    if (right <= left) return;
    pen.fillStyle = index % 2 ? "#2c3442" : "#242b37";
    pen.fillRect(left, 0, right - left, 16);
    pen.fillStyle = "#c9d1dc";
    if (pen.measureText(name).width + 6 < right - left) pen.fillText(name, left + 4, 12);
  });
  const least = (tickAt(LABEL_PIXELS) - tickAt(0)) / rate;
  const seconds = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120].find((step) => step >= least) ?? 600;
  pen.fillStyle = "#98a3b5";
  for (let count = Math.ceil(range()[0] / rate / seconds); count * seconds * rate < range()[1]; count++) {
    pen.fillRect(xOf(count * seconds * rate), 20, 1, RULER_HEIGHT);
    pen.fillText(`${Number((count * seconds).toFixed(1))} s`, xOf(count * seconds * rate) + 4, 30);
  }
}

function placeMarkers() {
  const markers = (state.run?.record.findings ?? []).flatMap((finding) => {
    const { tick, severity, message } = finding;
    if (tick === undefined || tick < range()[0] || tick > range()[1]) return [];
    const marker = button(`marker ${severity}`, () => showFinding(finding));
    marker.title = marker.ariaLabel = `${severity}: ${message}`;
    marker.style.left = `${clamp(xOf(tick), 7, size.width - 7)}px`;
    return [marker];
  });
  refill(byId("markers"), markers);
}

function listLanes() {
  if (!state.run) return;
  lanes = (state.lanes === "curves" ? curveLanes : threadLanes)(state.run);
  const names = lanes.map((lane) => {
    const name = button(lane.isChosen ? "chosen" : "", lane.choose, lane.name);
    name.style.height = `${lane.height}px`;
    return name;
  });
  refill(byId("lane-names"), names);
}

function drawLanes() {
  const height = lanes.reduce((sum, lane) => sum + lane.height, 0);
  chart.style.height = `${height}px`;
  const pen = freshPen(chart, size.width, height);
  lanes.forEach((lane, index) => {
    pen.fillStyle = lane.isChosen ? "#ffb22e1f" : `#ffffff0${index % 2 ? 0 : 6}`;
    pen.fillRect(0, 0, size.width, lane.height);
    lane.draw(pen, xOf);
    pen.translate(0, lane.height);
  });
}

/** @param {number} y */
function laneAt(y) {
  let bottom = 0;
  return lanes.find((lane) => y < (bottom += lane.height));
}
