// This module lists the living threads and the variables, as they are at the present moment.

import { lineLink } from "./commands.js";
import { button, byId, make, refill } from "./dom.js";
import { CHANNELS, CHANNEL_NAMES, countLeading } from "./run.js";
import { state, update, watch } from "./store.js";

/** @import { Run } from "./run.js" */
/** @typedef {ReturnType<Run["threadsAt"]>[number]} Standing */

const MOST_LISTED = 30;

/** Starts the two lists. */
export function startThreads() {
  /** @type {Map<string, HTMLElement>} */
  let cards = new Map();
  watch(["run"], () => cards.set("", make("p", "")));
  watch(["run", "moment", "followed", "panel"], () => {
    const { run, moment, panel } = state;
    if (!run || panel !== "threads") return;
    // The running thread comes first, so that it is in sight at each step.
    const living = run.threadsAt(moment).toSorted((a, b) => Number(b.isRunning) - Number(a.isRunning));
    const old = cards.has("") ? new Map() : cards;
    const isStale = old !== cards;
    cards = new Map(
      living.slice(0, MOST_LISTED).map((standing) => {
        const key = [standing.thread.number, standing.step, standing.isRunning, state.followed].join();
        return [key, old.get(key) ?? threadCard(run, standing)];
      }),
    );
    byId("thread-count").textContent = String(living.length);
    if (isStale || [...cards.keys()].join() !== [...old.keys()].join()) refill(byId("thread-list"), [...cards.values()]);
  });
  watch(["run", "moment", "panel"], drawVariables);
}

/**
 * @param {Run} run
 * @param {Standing} standing
 */
function threadCard(run, standing) {
  const { thread, step, isRunning } = standing;
  const isFollowed = state.followed === thread.number;
  const name = button("name", () => update({ followed: isFollowed ? 0 : thread.number }), `#${thread.number} ${thread.script}`);
  Object.assign(name, { ariaPressed: String(isFollowed), title: "Step through this thread only" });
  const head = make("div", "", name, make("span", "status", statusOf(run, standing)));
  if (step < 0) return make("div", "thread", head);
  const { scripts, locals, contexts, steps } = run.record;
  const [script, mask, values, names, callers] = contexts[steps.contexts[step]];
  const stack = [[script, steps.lines[step]], ...callers].map(([number, line], depth) =>
    make("span", "", `${depth ? "called from" : "in"} ${scripts[number]} `, lineLink(run.places[line])),
  );
  const variables = values.map((value, number) => chip(locals[names][number], value));
  const body = make("div", "facts", ...stack, chip("mask", mask), ...variables);
  return make("div", isRunning ? "thread running" : "thread", head, body);
}

/**
 * @param {Run} run
 * @param {Standing} standing
 */
function statusOf(run, { thread, step, next, isRunning }) {
  const { sleeps, waits, pieces, steps } = run.record;
  if (isRunning) return "runs this line next";
  let [now, then] = ["waits for the script that it called", ""];
  if (step < 0) now = "has not begun";
  else if (step in sleeps) now = `sleeps ${sleeps[step]} ms`;
  else if (step in waits) now = `waits for ${pieces[Math.floor(waits[step] / CHANNELS)]}, ${CHANNEL_NAMES[waits[step] % CHANNELS]}`;
  if (next !== undefined) then = `, goes on at ${run.time(steps.ticks[next])}`;
  else if (thread.killer !== undefined) then = `, until #${thread.killer} kills it at ${run.time(thread.end ?? 0)}`;
  return now + then;
}

let variablesDrawn = "";

function drawVariables() {
  const { run, moment, panel } = state;
  if (!run || panel !== "threads") return;
  const values = run.record.variables.flatMap(({ name, changes, isPort }) => {
    const count = countLeading(changes.length, (at) => changes[at][0] <= moment.step && changes[at][1] <= moment.tick);
    return count ? [{ name, value: changes[count - 1][2], isPort }] : [];
  });
  const key = JSON.stringify(values);
  if (key === variablesDrawn) return;
  variablesDrawn = key;
  byId("statics").replaceChildren(...values.filter(({ isPort }) => !isPort).map(({ name, value }) => chip(name, value)));
  byId("ports").replaceChildren(...values.filter(({ isPort }) => isPort).map(({ name, value }) => chip(name, value)));
}

/**
 * @param {string} name
 * @param {number} value
 */
function chip(name, value) {
  const element = make("span", "chip", `${name} `, make("b", "", String(value)));
  element.title = `As an angle: ${((value * 360) / 65536).toFixed(1)}°. As a distance: ${(value / 65536).toFixed(2)}.`;
  return element;
}
