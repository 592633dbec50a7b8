// This module draws what is not the model: pivots, targets, the muzzles' rays, shots and effects.

import { freshPen } from "./dom.js";
import { add, apply, normalized, subtract } from "./math.js";
import { countLeading, latest } from "./run.js";

/** @import { View } from "./camera.js" */
/** @import { Run } from "./run.js" */
/** @import { PlacedJoint, Scene } from "./scene.js" */
/** @import { Point } from "./types.js" */

export const AXIS_COLOURS = ["#ff7b72", "#7ee787", "#79c0ff"];
const TARGET = "#ff6bcb";
const RAY = "#67e8f9";
const SHOT = "#ffe066";
const EFFECT = "#ffa657";
const FRONT = "#98a3b5";
const TEXT = "#e6ebf2";
const LABEL_FONT = "bold 12px system-ui, sans-serif";
const EDGE_PIXELS = 14;
const AXIS_PIXELS = 46;
const SHOT_TICKS = 8;
const EFFECT_TICKS = 18;
const FLASH_TICKS = 4;
const MOST_DRAWN = 40;

/** An overlay is one frame of marks on a flat canvas that lies over the model. */
export class Overlay {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {View} view
   * @param {Scene} scene
   * @param {Run} run
   * @param {PlacedJoint[]} placed
   */
  constructor(canvas, view, scene, run, placed) {
    this.pen = freshPen(canvas, view.width, view.height);
    this.view = view;
    this.scene = scene;
    this.record = run.record;
    this.placed = placed;
  }

  /**
   * Draws all marks.
   * @param {number} tick
   * @param {number} chosen This joint has its pivot and its axes drawn.
   */
  draw(tick, chosen) {
    const { radius } = this.scene.bounds;
    for (const side of [-0.08, 0.08]) this.line([side * radius, 0, radius * 0.95], [0, 0, radius * 1.05], FRONT, 2);
    if (this.scene.indices.length === 0) this.placed.forEach((_, joint) => this.drawAxes(joint, false));
    this.drawWeapons(tick);
    this.drawShots(tick);
    this.drawEffects(tick);
    if (chosen >= 0) this.drawAxes(chosen, true);
  }

  /**
   * Draws a joint's pivot, with axes that point the way in which a script moves it.
   * @param {number} joint
   * @param {boolean} isChosen
   */
  drawAxes(joint, isChosen) {
    const { matrix } = this.placed[joint];
    const pivot = apply(matrix, [0, 0, 0]);
    const length = ((isChosen ? 1 : 0.4) * AXIS_PIXELS * Math.hypot(...subtract(pivot, this.view.eye))) / this.view.zoom;
    /** @type {Point[]} */
    const axes = [[this.record.handedness, 0, 0], [0, 1, 0], [0, 0, 1]];
    axes.forEach((axis, number) => {
      const end = add(pivot, normalized(apply(matrix, axis, 0)), length);
      this.line(pivot, end, AXIS_COLOURS[number], isChosen ? 2.5 : 1.5);
      if (isChosen) this.label(end, "xyz"[number], AXIS_COLOURS[number]);
    });
    this.circle(pivot, isChosen ? 4 : 2, TEXT, true);
    if (isChosen || this.placed.length <= MOST_DRAWN) this.label(pivot, this.scene.joints[joint].name, TEXT, 16);
  }

  /** @param {number} tick */
  drawWeapons(tick) {
    for (const { targets, muzzles } of this.record.weapons) {
      const target = latest(targets, tick)?.[1];
      if (!target) continue;
      this.line(target, [target[0], 0, target[2]], TARGET, 1, [2, 3]);
      this.drawTarget(target);
      const muzzle = this.emitter(latest(muzzles, tick)?.[1] ?? -1);
      if (!muzzle) continue;
      const reach = Math.hypot(...subtract(target, muzzle.at));
      this.line(muzzle.at, add(muzzle.at, muzzle.to, reach), RAY, 1.5, [6, 4]);
    }
  }

  /**
   * Draws a target. One that is out of sight is a dot at the edge, on the way to it.
   * @param {Point} target
   */
  drawTarget(target) {
    const { view, pen } = this;
    const [start, end] = view.projectLine(this.scene.bounds.centre, target);
    if (!start || !end) return;
    const [x, y] = [end[0] - view.width / 2, end[1] - view.height / 2];
    const outside = Math.max(1, Math.abs(x) / (view.width / 2 - EDGE_PIXELS), Math.abs(y) / (view.height / 2 - EDGE_PIXELS));
    if (outside === 1) this.circle(target, 9, TARGET);
    pen.fillStyle = TARGET;
    pen.beginPath();
    pen.arc(view.width / 2 + x / outside, view.height / 2 + y / outside, outside === 1 ? 2.5 : 5, 0, 2 * Math.PI);
    pen.fill();
  }

  /** @param {number} tick */
  drawShots(tick) {
    for (const [fired, from, to] of recent(this.record.shots, tick, SHOT_TICKS)) {
      const [path, share] = [subtract(to, from), (tick - fired) / SHOT_TICKS];
      this.line(add(from, path, share), add(from, path, share + 1 / SHOT_TICKS), SHOT, 3.5);
    }
  }

  /** @param {number} tick */
  drawEffects(tick) {
    /** @type {Set<string>} */
    const captions = new Set();
    for (const [began, kind, piece, name] of recent(this.record.effects, tick, EFFECT_TICKS)) {
      const [age, place] = [tick - began, this.emitter(piece)?.at];
      captions.add([kind, name, this.record.pieces[piece]].filter(Boolean).join(" "));
      if (!place) continue;
      this.pen.globalAlpha = 1 - age / EFFECT_TICKS;
      if (kind === "explode") this.circle(place, 8 + 3 * age, EFFECT);
      else if (kind !== "flash") this.circle(place, 3 + age / 2, EFFECT);
      else if (age < FLASH_TICKS) this.circle(place, 11 - 2 * age, SHOT, true);
      this.pen.globalAlpha = 1;
    }
    this.pen.fillStyle = EFFECT;
    [...captions].slice(-6).forEach((caption, row) => this.pen.fillText(caption, 10, 18 + 14 * row));
  }

  /**
   * Returns where shots and effects leave a piece, and in which direction.
   * @param {number} piece
   */
  emitter(piece) {
    const joint = piece < 0 ? -1 : this.record.drivers.indexOf(piece);
    if (joint < 0) return null;
    const [{ matrix }, { emitAt, barrel }] = [this.placed[joint], this.scene.joints[joint]];
    return { at: apply(matrix, emitAt), to: normalized(apply(matrix, barrel, 0)) };
  }

  /**
   * @param {Point} from
   * @param {Point} to
   * @param {string} colour
   * @param {number} width
   * @param {number[]} [dashes]
   */
  line(from, to, colour, width, dashes = []) {
    const [start, end] = this.view.projectLine(from, to);
    if (!start || !end) return;
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    pen.setLineDash(dashes);
    pen.beginPath();
    pen.moveTo(...start);
    pen.lineTo(...end);
    pen.stroke();
    pen.setLineDash([]);
  }

  /**
   * @param {Point} centre
   * @param {number} pixels
   * @param {string} colour
   */
  circle(centre, pixels, colour, isFilled = false) {
    const pixel = this.view.project(centre);
    if (!pixel) return;
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 2 });
    pen.beginPath();
    pen.arc(...pixel, pixels, 0, 2 * Math.PI);
    if (isFilled) pen.fill();
    else pen.stroke();
  }

  /**
   * @param {Point} point
   * @param {string} text
   * @param {string} colour
   */
  label(point, text, colour, below = 0) {
    const pixel = this.view.project(point);
    if (!pixel) return;
    Object.assign(this.pen, { strokeStyle: "#14181f", fillStyle: colour, lineWidth: 2, lineJoin: "round", font: LABEL_FONT });
    this.pen.strokeText(text, pixel[0] + 5, pixel[1] + below);
    this.pen.fillText(text, pixel[0] + 5, pixel[1] + below);
  }
}

/**
 * Returns the entries of the last few ticks.
 * @template {[number, ...unknown[]]} Entry
 * @param {Entry[]} entries
 * @param {number} tick
 * @param {number} ticks
 */
function recent(entries, tick, ticks) {
  const end = countLeading(entries.length, (index) => entries[index][0] <= tick);
  return entries.slice(Math.max(0, end - MOST_DRAWN), end).filter(([began]) => tick - began < ticks);
}
