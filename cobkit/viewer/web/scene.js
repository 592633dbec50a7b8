// This module has a unit's mesh, and puts its joints where a pose says.

import { add, apply, compose, fromEuler, matrixOf, multiply, rayDistance, subtract } from "./math.js";
import { CHANNELS, ONE } from "./run.js";

/** @import { Point, SceneRecord } from "./types.js" */
/** @typedef {{matrix: number[], isShown: boolean}} PlacedJoint */

const RADIANS = (2 * Math.PI) / ONE;
const VERTEX_FLOATS = 5;

/** @param {string} text */
function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes.buffer;
}

/** A scene is a model, or loose joints if the unit has none. */
export class Scene {
  /** @param {SceneRecord} record */
  constructor(record) {
    this.record = record;
    this.joints = record.joints;
    this.vertices = new Float32Array(fromBase64(record.vertices));
    this.indices = new Uint32Array(fromBase64(record.indices));
    this.bounds = this.boundsOf(this.place({ drivers: [], handedness: 1 }, []));
  }

  /**
   * Returns each joint's place in the unit.
   * @param {{drivers: number[], handedness: number}} script
   * @param {number[]} values
   */
  place({ drivers, handedness }, values) {
    /** @type {PlacedJoint[]} */
    const placed = [];
    this.joints.forEach((joint, number) => {
      const first = (drivers[number] ?? -1) * CHANNELS;
      const own = first < 0 ? [0, 0, 0, 0, 0, 0, ONE, 1] : values.slice(first, first + CHANNELS);
      const [x, y, z, pitch, yaw, roll, scale, shown] = own;
      const rotation = compose(joint.rotation, fromEuler(pitch * RADIANS, yaw * RADIANS, handedness * roll * RADIANS));
      const matrix = matrixOf(add(joint.offset, [handedness * x, y, z], 1 / ONE), rotation, (joint.scale * scale) / ONE);
      placed.push({ matrix: joint.parent < 0 ? matrix : multiply(placed[joint.parent].matrix, matrix), isShown: shown > 0.5 });
    });
    return placed;
  }

  /**
   * Returns the smallest ball around a box that holds what can be seen.
   * @param {PlacedJoint[]} placed
   */
  boundsOf(placed) {
    /** @type {Point[]} */
    const [low, high] = [[0, 0, 0], [0, 0, 0]];
    /** @param {Point} point */
    const include = (point) =>
      point.forEach((part, axis) => {
        low[axis] = Math.min(low[axis], part);
        high[axis] = Math.max(high[axis], part);
      });
    placed.forEach(({ matrix, isShown }, number) => {
      const { first, count } = this.joints[number];
      if (this.indices.length === 0) include(apply(matrix, [0, 0, 0]));
      if (!isShown) return;
      for (let index = first; index < first + count; index++) include(this.corner(matrix, index));
    });
    const size = subtract(high, low);
    return { centre: add(low, size, 0.5), radius: Math.max(8, Math.hypot(...size) / 2) };
  }

  /**
   * Returns the nearest visible joint that a ray meets, or -1.
   * @param {PlacedJoint[]} placed
   * @param {Point} origin
   * @param {Point} direction
   */
  pick(placed, origin, direction) {
    let [nearest, found] = [Infinity, -1];
    placed.forEach(({ matrix, isShown }, number) => {
      const { first, count } = this.joints[number];
      if (!isShown) return;
      for (let index = first; index < first + count; index += 3) {
        const distance = rayDistance(origin, direction, [0, 1, 2].map((n) => this.corner(matrix, index + n)));
        if (distance < nearest) [nearest, found] = [distance, number];
      }
    });
    return found;
  }

  /**
   * Returns the place of a triangle's corner.
   * @param {number[]} matrix
   * @param {number} index
   */
  corner(matrix, index) {
    const at = this.indices[index] * VERTEX_FLOATS;
    return apply(matrix, [this.vertices[at], this.vertices[at + 1], this.vertices[at + 2]]);
  }
}
