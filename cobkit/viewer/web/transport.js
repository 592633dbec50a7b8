// This module plays the run, and steps through it in both directions.

import { frameUnit } from "./camera.js";
import { chooseJoint, goToStep, goToTick } from "./commands.js";
import { byId } from "./dom.js";
import { flush, state, update, watch } from "./store.js";

const LONGEST_FRAME_SECONDS = 0.25;

/**
 * Starts the buttons, the keys and the clock.
 * @param {() => boolean} onEnd It is called while playback stands at the end, and tells whether it should go on.
 */
export function startTransport(onEnd) {
  /** @type {[id: string, key: string, action: (isLarge: boolean) => void][]} */
  const controls = [
    ["play", " ", togglePlay],
    ["to-start", "Home", () => pauseAt(0)],
    ["to-end", "End", () => pauseAt(Infinity)],
    ["tick-back", "ArrowLeft", (isLarge) => stepTick(-1, isLarge)],
    ["tick-on", "ArrowRight", (isLarge) => stepTick(1, isLarge)],
    ["statement-back", ",", () => stepStatement(-1)],
    ["statement-on", ".", () => stepStatement(1)],
    ["breakpoint-back", "p", () => goToStep(findBreakpoint(-1))],
    ["breakpoint-on", "n", () => goToStep(findBreakpoint(1))],
  ];
  for (const [id, , action] of controls) byId(id).addEventListener("click", (event) => action(event.shiftKey));
  const keys = new Map(controls.map(([, key, action]) => [key, action]));
  keys.set("f", frameUnit).set("Escape", () => chooseJoint(-1));
  document.addEventListener("keydown", (event) => {
    const action = keys.get(event.key);
    const own = event.key === " " ? "input, select, button, summary" : "input, select";
    const isTaken = event.defaultPrevented || (event.target instanceof Element && event.target.matches(own));
    if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event.shiftKey);
  });
  // A button that kept the focus after a click would take Space for itself.
  document.addEventListener("click", ({ detail }) => {
    if (detail > 0 && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
  });
  watch(["run", "moment"], drawClock);
  watch(["breakpoints"], () => {
    for (const id of ["breakpoint-back", "breakpoint-on"]) byId(id, HTMLButtonElement).disabled = state.breakpoints.size === 0;
  });
  startClock(onEnd);
}

/** @param {() => boolean} onEnd */
function startClock(onEnd) {
  const speed = byId("speed", HTMLSelectElement);
  let [request, last, owed] = [0, 0, 0];
  /** @param {number} now */
  const frame = (now) => {
    const { run, moment, isPlaying } = state;
    if (!run || !isPlaying) return;
    owed += Math.min((now - (last || now)) / 1000, LONGEST_FRAME_SECONDS) * run.record.rate * Number(speed.value);
    last = now;
    if (moment.tick >= run.record.ticks) update({ isPlaying: onEnd() });
    else if (owed >= 1) advance(moment.tick + Math.floor(owed));
    owed %= 1;
    request = requestAnimationFrame(frame);
    flush();
  };
  watch(["isPlaying"], () => {
    byId("play").textContent = state.isPlaying ? "Pause" : "Play";
    cancelAnimationFrame(request);
    last = 0;
    if (state.isPlaying) request = requestAnimationFrame(frame);
  });
}

/** @param {number} tick Playback goes there, unless it meets a breakpoint first. */
function advance(tick) {
  const step = state.breakpoints.size ? findBreakpoint(1) : -1;
  if (state.run && step >= 0 && state.run.record.steps.ticks[step] <= tick) goToStep(step);
  else goToTick(tick);
}

function togglePlay() {
  if (!state.isPlaying && state.moment.tick === state.run?.record.ticks) goToTick(0);
  update({ isPlaying: !state.isPlaying });
}

/** @param {number} tick */
function pauseAt(tick) {
  goToTick(tick);
  update({ isPlaying: false });
}

/**
 * From the middle of a tick, a step forward goes to the end of that tick.
 * @param {number} direction
 * @param {boolean} isLarge
 */
function stepTick(direction, isLarge) {
  const { tick, isStepping } = state.moment;
  if (isLarge) pauseAt(tick + direction * (state.run?.record.rate ?? 1));
  else pauseAt(isStepping && direction > 0 ? tick : tick + direction);
}

/** @param {number} direction */
function stepStatement(direction) {
  const { run, moment, followed } = state;
  if (!run) return;
  const step = run.findStep(moment, direction, (at) => !followed || run.record.steps.threads[at] === followed);
  if (step >= 0 || !followed) return goToStep(step);
  update({ followed: 0 });
  stepStatement(direction);
}

/**
 * Returns the next or the previous time that a line with a breakpoint runs. A line may have many statements.
 * @param {number} direction
 */
function findBreakpoint(direction) {
  const { run, moment, breakpoints } = state;
  if (!run) return -1;
  const { lines, threads, ticks } = run.record.steps;
  /** @param {number} step */
  const entersLine = (step) => [lines, threads, ticks].some((field) => field[step] !== field[step - 1]);
  return run.findStep(moment, direction, (step) => breakpoints.has(run.placeOf(step).key) && entersLine(step));
}

function drawClock() {
  const { run, moment } = state;
  if (!run) return;
  const place = moment.isStepping ? `, before ${run.placeOf(moment.step).key}` : "";
  byId("clock").textContent = `${run.time(moment.tick)}, tick ${moment.tick}${place}`;
}
