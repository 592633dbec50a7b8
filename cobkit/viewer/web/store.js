// This module holds the state that the parts of the page share. A part is drawn again only when its state changes.

/** @import { Run } from "./run.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Action, Finding, Phase, Point, Profile, SourceFile } from "./types.js" */

/**
 * `step` statements have run. With `isStepping`, the next one is about to run; without it, `tick` has ended.
 * @typedef {{tick: number, step: number, isStepping: boolean}} Moment
 */

export const state = {
  run: /** @type {Run | null} */ (null),
  scene: /** @type {Scene | null} */ (null),
  profile: /** @type {Profile | null} */ (null),
  moment: /** @type {Moment} */ ({ tick: 0, step: 0, isStepping: false }),
  isPlaying: false,
  /** This is what the user has chosen. A joint may have no piece in the script, and a piece no joint in the model. */
  chosen: { joint: -1, piece: -1 },
  /** Steps by statement stay in the thread with this number, unless it is 0. */
  followed: 0,
  /** Each is `file:line`. */
  breakpoints: /** @type {Set<string>} */ (new Set()),
  /** The source shows this line. */
  revealed: /** @type {{file: string, line: number} | null} */ (null),
  /** This is the open tab of the inspector. */
  panel: "threads",
  /** This is the open tab of the timeline. */
  lanes: "curves",
  phase: /** @type {Phase} */ ("idle"),
  camera: { yaw: 0.7, pitch: 0.45, distance: 100, centre: /** @type {Point} */ ([0, 0, 0]) },
  /** The timeline shows these ticks, or the whole run. */
  zoom: /** @type {[number, number] | null} */ (null),
  actions: /** @type {Action[]} */ ([]),
  errors: /** @type {Finding[]} */ ([]),
  brokenFiles: /** @type {SourceFile[]} */ ([]),
  /** This counts changes of size, and pictures that have finished loading. */
  repaints: 0,
};

/** @typedef {keyof typeof state} Key */

/** @type {{keys: Key[], draw: () => void}[]} */
const watchers = [];
/** @type {Set<string>} */
let changed = new Set();

/**
 * Changes the state. The page follows in the next frame.
 * @param {Partial<typeof state>} changes
 */
export function update(changes) {
  if (changed.size === 0) requestAnimationFrame(flush);
  for (const [key, value] of Object.entries(changes)) {
    if (state[/** @type {Key} */ (key)] !== value) changed.add(key);
  }
  Object.assign(state, changes);
}

/**
 * Has a function called in each frame in which one of the keys has changed.
 * @param {Key[]} keys
 * @param {() => void} draw
 */
export function watch(keys, draw) {
  watchers.push({ keys, draw });
}

/** Brings the page up to date now. */
export function flush() {
  const keys = changed;
  changed = new Set();
  for (const watcher of watchers) {
    if (watcher.keys.some((key) => keys.has(key))) watcher.draw();
  }
}

/** Has the canvases painted again. */
export function repaint() {
  update({ repaints: state.repaints + 1 });
}

/**
 * Paints the page again whenever an element changes its size, and returns an object that always has that size.
 * @param {Element} element
 */
export function sizeOf(element) {
  const size = { width: 0, height: 0 };
  new ResizeObserver(([{ contentRect }]) => {
    size.width = contentRect.width;
    size.height = contentRect.height;
    repaint();
  }).observe(element);
  return size;
}
