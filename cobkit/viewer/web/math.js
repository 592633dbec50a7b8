// This module has vectors, quaternions and matrices. A matrix is 16 numbers, column by column.

/** @import { Point } from "./types.js" */

/** @type {(a: Point, b: Point, factor?: number) => Point} */
export const add = (a, b, factor = 1) => [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor];
/** @type {(a: Point, b: Point) => Point} */
export const subtract = (a, b) => add(a, b, -1);
/** @type {(a: Point, b: Point) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Point, b: Point) => Point} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Point) => Point} */
export const normalized = (a) => add([0, 0, 0], a, 1 / (Math.hypot(...a) || 1));
/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * Returns the rotation that does the inner one first.
 * @param {number[]} outer
 * @param {number[]} inner
 */
export function compose([a, b, c, d], [x, y, z, w]) {
  return [
    d * x + a * w + b * z - c * y,
    d * y - a * z + b * w + c * x,
    d * z + a * y - b * x + c * w,
    d * w - a * x - b * y - c * z,
  ];
}

/**
 * Returns the rotation about z, then x, then y, which is the order in which engines turn a piece.
 * @param {number} x
 * @param {number} y
 * @param {number} z
 */
export function fromEuler(x, y, z) {
  const tilt = compose([Math.sin(x / 2), 0, 0, Math.cos(x / 2)], [0, 0, Math.sin(z / 2), Math.cos(z / 2)]);
  return compose([0, Math.sin(y / 2), 0, Math.cos(y / 2)], tilt);
}

/**
 * Returns the matrix that scales, turns and then moves.
 * @param {Point} offset
 * @param {number[]} rotation
 * @param {number} scale
 */
export function matrixOf(offset, [x, y, z, w], scale) {
  const twice = 2 * scale;
  return [
    scale - twice * (y * y + z * z), twice * (x * y + z * w), twice * (x * z - y * w), 0,
    twice * (x * y - z * w), scale - twice * (x * x + z * z), twice * (y * z + x * w), 0,
    twice * (x * z + y * w), twice * (y * z - x * w), scale - twice * (x * x + y * y), 0,
    offset[0], offset[1], offset[2], 1,
  ];
}

/**
 * Returns the matrix that does the inner one first.
 * @param {number[]} outer
 * @param {number[]} inner
 */
export function multiply(outer, inner) {
  return inner.map((_, index) => {
    const row = index % 4;
    const column = index - row;
    let sum = 0;
    for (let term = 0; term < 4; term++) sum += outer[4 * term + row] * inner[column + term];
    return sum;
  });
}

/**
 * Applies a matrix to a point, or to a direction if `weight` is 0.
 * @param {number[]} matrix
 * @param {Point} point
 * @returns {Point}
 */
export function apply(matrix, [x, y, z], weight = 1) {
  /** @param {number} row */
  const part = (row) => matrix[row] * x + matrix[row + 4] * y + matrix[row + 8] * z + matrix[row + 12] * weight;
  return [part(0), part(1), part(2)];
}

/**
 * Returns how far along a ray it meets the front of a triangle, or Infinity.
 * @param {Point} origin
 * @param {Point} direction
 * @param {Point[]} corners
 */
export function rayDistance(origin, direction, [a, b, c]) {
  const [first, second, start] = [subtract(b, a), subtract(c, a), subtract(origin, a)];
  const [p, q] = [cross(direction, second), cross(start, first)];
  const area = dot(first, p);
  const [u, v, distance] = [dot(start, p) / area, dot(direction, q) / area, dot(second, q) / area];
  return area > 0 && u >= 0 && v >= 0 && u + v <= 1 && distance > 0 ? distance : Infinity;
}
