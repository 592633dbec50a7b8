// This module shows the model, and turns the mouse, fingers and keys on it into camera moves and choices.

import { View, dolly, frameUnit, orbit } from "./camera.js";
import { chooseJoint, revealMover } from "./commands.js";
import { byId, onKeys, pointerIn } from "./dom.js";
import { add, apply } from "./math.js";
import { Overlay } from "./overlay.js";
import { Renderer } from "./renderer.js";
import { repaint, sizeOf, state, watch } from "./store.js";

/** @import { PlacedJoint } from "./scene.js" */
/** @import { Point } from "./types.js" */

const CLICK_PIXELS = 4;
const PIVOT_PIXELS = 12;
const KEY_PIXELS = 20;
const RADIANS_PER_PIXEL = 0.008;

const marks = byId("marks", HTMLCanvasElement);
const size = sizeOf(marks);
/** @type {PlacedJoint[]} */
let placed = [];

/**
 * Starts the viewport.
 * @param {(point: Point) => void} onGround It gets each click on the ground.
 */
export function startViewport(onGround) {
  const drawModel = modelPainter();
  watch(["run", "scene", "moment", "camera", "chosen", "repaints"], () => {
    const { run, scene, moment, chosen } = state;
    if (!run || !scene || size.width === 0) return;
    const [view, pose] = [new View(size), run.pose(moment)];
    placed = scene.place(run.record, pose);
    drawModel(view, [scene, state.camera, chosen, state.repaints, ...pose]);
    new Overlay(marks, view, scene, run, placed).draw(moment.tick, chosen.joint);
  });
  followPointers((x, y) => click(x, y, onGround));
  marks.addEventListener("wheel", (event) => {
    event.preventDefault();
    dolly(Math.exp(event.deltaY * (event.deltaMode ? 0.03 : 0.001)));
  });
  marks.addEventListener("contextmenu", (event) => event.preventDefault());
  onKeys(marks, {
    ArrowLeft: (event) => drag(-KEY_PIXELS, 0, event.shiftKey),
    ArrowRight: (event) => drag(KEY_PIXELS, 0, event.shiftKey),
    ArrowUp: (event) => drag(0, -KEY_PIXELS, event.shiftKey),
    ArrowDown: (event) => drag(0, KEY_PIXELS, event.shiftKey),
    "+": () => dolly(0.85),
    "=": () => dolly(0.85),
    "-": () => dolly(1 / 0.85),
  });
  byId("frame").addEventListener("click", frameUnit);
}

/** Returns a function that draws the model, unless all that the picture depends on is as it was. */
function modelPainter() {
  const canvas = byId("model", HTMLCanvasElement);
  const gl = canvas.getContext("webgl2", { alpha: false });
  let renderer = gl && new Renderer(gl, repaint);
  byId("no-webgl").hidden = gl !== null;
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => {
    renderer = gl && new Renderer(gl, repaint);
    repaint();
  });
  /** @type {unknown[]} */
  let drawn = [];
  return (/** @type {View} */ view, /** @type {unknown[]} */ inputs) => {
    if (!state.scene || inputs.every((input, index) => input === drawn[index])) return;
    renderer?.draw(state.scene, placed, view, state.chosen.joint);
    drawn = inputs;
  };
}

/** @param {(x: number, y: number) => void} onClick */
function followPointers(onClick) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  let travelled = 0;
  marks.addEventListener("pointerdown", (event) => {
    marks.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointerIn(marks, event));
    travelled = pointers.size > 1 || event.button !== 0 ? Infinity : 0;
  });
  marks.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const [x, y] = pointerIn(marks, event);
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    travelled += Math.hypot(x - last[0], y - last[1]);
    if (other) {
      dolly((Math.hypot(last[0] - other[0], last[1] - other[1]) + 1) / (Math.hypot(x - other[0], y - other[1]) + 1));
      drag((x - last[0]) / 2, (y - last[1]) / 2, true);
    } else if (travelled > CLICK_PIXELS) {
      drag(x - last[0], y - last[1], event.shiftKey || event.buttons > 1);
    }
    pointers.set(event.pointerId, [x, y]);
  });
  marks.addEventListener("pointerup", (event) => {
    const [x, y] = pointerIn(marks, event);
    if (pointers.delete(event.pointerId) && travelled <= CLICK_PIXELS) onClick(x, y);
  });
  marks.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
}

/**
 * @param {number} x
 * @param {number} y
 * @param {boolean} pans
 */
function drag(x, y, pans) {
  if (pans) new View(size).pan(x, y);
  else orbit(-x * RADIANS_PER_PIXEL, y * RADIANS_PER_PIXEL);
}

/**
 * @param {number} x
 * @param {number} y
 * @param {(point: Point) => void} onGround
 */
function click(x, y, onGround) {
  const { scene } = state;
  if (!scene) return;
  const view = new View(size);
  const ray = view.rayThrough(x, y);
  const isAtPivot = (/** @type {PlacedJoint} */ { matrix }) => {
    const pixel = view.project(apply(matrix, [0, 0, 0]));
    return pixel !== null && Math.hypot(pixel[0] - x, pixel[1] - y) < PIVOT_PIXELS;
  };
  const joint = scene.indices.length ? scene.pick(placed, view.eye, ray) : placed.findIndex(isAtPivot);
  const distance = -view.eye[1] / ray[1];
  if (joint >= 0) {
    chooseJoint(joint);
    revealMover();
  } else if (distance > 0 && distance < 1e5) {
    onGround(add(view.eye, ray, distance));
  }
}
