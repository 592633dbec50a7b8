// This module has the camera, which circles a point.

import { add, apply, clamp, cross, dot, multiply, normalized, subtract } from "./math.js";
import { state, update } from "./store.js";

/** @import { Point } from "./types.js" */

/** This is the distance of the picture from the eye, in halves of its shorter side. */
const FOCUS = 3;
const STEEPEST = 1.55;

/** A view is the camera as it stands now, looking through a window of some size. */
export class View {
  /** @param {{width: number, height: number}} size */
  constructor({ width, height }) {
    const { yaw, pitch, distance, centre } = state.camera;
    this.width = width;
    this.height = height;
    /** @type {Point} */
    this.back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
    this.right = normalized(cross([0, 1, 0], this.back));
    this.up = cross(this.back, this.right);
    this.eye = add(centre, this.back, distance);
    /** One unit at a depth of 1 covers this many pixels. */
    this.zoom = (FOCUS * Math.min(width, height)) / 2;
    this.near = distance / 50;
    const axes = [this.right, this.up, this.back];
    this.toEye = [0, 1, 2].flatMap((part) => [...axes.map((axis) => axis[part]), 0]);
    this.toEye.push(...axes.map((axis) => -dot(axis, this.eye)), 1);
    const [across, upward] = [(2 * this.zoom) / width, (2 * this.zoom) / height];
    this.matrix = multiply([across, 0, 0, 0, 0, upward, 0, 0, 0, 0, -1, -1, 0, 0, -2 * this.near, 0], this.toEye);
  }

  /**
   * Returns a point's pixel, or null if it is behind the camera.
   * @param {Point} point
   * @returns {[number, number] | null}
   */
  project(point) {
    const [x, y, z] = apply(this.toEye, point);
    return z < -this.near / 2 ? [this.width / 2 - (x * this.zoom) / z, this.height / 2 + (y * this.zoom) / z] : null;
  }

  /**
   * Returns the pixels at the ends of the part of a line that is in front of the camera.
   * @param {Point} from
   * @param {Point} to
   */
  projectLine(from, to) {
    const [first, second] = [from, to].map((point) => -apply(this.toEye, point)[2] - this.near);
    if (first < 0 && second < 0) return [null, null];
    const cut = add(from, subtract(to, from), first / (first - second));
    return [this.project(first < 0 ? cut : from), this.project(second < 0 ? cut : to)];
  }

  /**
   * Returns the direction from the eye through a pixel.
   * @param {number} x
   * @param {number} y
   */
  rayThrough(x, y) {
    const sideways = add(add([0, 0, 0], this.right, x - this.width / 2), this.up, this.height / 2 - y);
    return normalized(add(sideways, this.back, -this.zoom));
  }

  /**
   * Drags the scene by some pixels.
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    const scale = state.camera.distance / this.zoom;
    const centre = add(add(state.camera.centre, this.right, -x * scale), this.up, y * scale);
    update({ camera: { ...state.camera, centre } });
  }
}

/**
 * Circles the camera by some radians.
 * @param {number} yaw
 * @param {number} pitch
 */
export function orbit(yaw, pitch) {
  const { camera } = state;
  update({ camera: { ...camera, yaw: camera.yaw + yaw, pitch: clamp(camera.pitch + pitch, -STEEPEST, STEEPEST) } });
}

/**
 * Multiplies the camera's distance.
 * @param {number} factor
 */
export function dolly(factor) {
  update({ camera: { ...state.camera, distance: clamp(state.camera.distance * factor, 1, 1e5) } });
}

/** Shows the whole unit, as it stands now. */
export function frameUnit() {
  const { scene, run, moment } = state;
  if (!scene || !run) return;
  const { centre, radius } = scene.boundsOf(scene.place(run.record, run.pose(moment)));
  update({ camera: { yaw: 0.7, pitch: 0.45, distance: radius * FOCUS * 1.2, centre } });
}
