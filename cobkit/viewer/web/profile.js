// This module shows where the script spends the game's time. source.js draws the same figures as a heat map.

import { lineLink } from "./commands.js";
import { button, byId, make, refill } from "./dom.js";
import { state, update, watch } from "./store.js";

/** @import { Phase, Work } from "./types.js" */

/** @type {Phase[]} */
const PHASES = ["idle", "moving", "fighting"];
/** @type {[keyof Work, string, string][]} */
const COLUMNS = [
  ["cost", "cost", "All work, counted in plain instructions"],
  ["instructions", "instr.", "Instructions"],
  ["wakeups", "wakes", "Wake-ups after a sleep or a wait"],
  ["callins", "ins", "Call-ins that the engine made"],
  ["threads", "starts", "Threads that the script started"],
  ["engine_calls", "calls", "Calls to the engine, such as turn or get"],
  ["animations", "anim.", "Animations that began"],
  ["animation_steps", "steps", "Ticks of animations under way"],
  ["stack", "stack", "The most values that a thread held"],
];
const MOST_LINES = 10;

/** Starts the profile's panel. */
export function startProfile() {
  watch(["profile", "phase"], () => {
    const { profile } = state;
    const phase = profile?.[state.phase];
    const parts = [];
    if (profile) parts.push(make("div", "bar", ...PHASES.map(phaseButton), make("span", "hint", "for each second")));
    if (profile?.stopped) parts.push(make("p", "note error", `The profile is not complete: ${profile.stopped}`));
    if (phase) {
      const titles = COLUMNS.map(([, text, title]) => Object.assign(make("th", "", text), { title }));
      const scripts = phase.scripts.map((script) => row(script.name, script));
      const lines = phase.lines.slice(0, MOST_LINES).map((work) => row(lineLink({ file: work.path, line: work.line }), work));
      for (const { script, path, line, wakeups } of phase.polling) {
        const remark = ` ${script} polls: it wakes ${wakeups} times a second and changes nothing.`;
        parts.push(make("p", "polling", lineLink({ file: path, line }), remark));
      }
      parts.push(make("table", "", make("tr", "", make("th", ""), ...titles), row("the whole unit", phase), ...scripts, ...lines));
    }
    refill(byId("profile"), parts);
  });
}

/** @param {Phase} phase */
function phaseButton(phase) {
  const cost = state.profile?.[phase]?.cost;
  const element = button("", () => update({ phase }), cost === undefined ? phase : `${phase} ${Math.round(cost)}`);
  return Object.assign(element, { disabled: cost === undefined, ariaPressed: String(phase === state.phase) });
}

/**
 * @param {Node | string} title
 * @param {Work} work
 */
function row(title, work) {
  const cells = COLUMNS.map(([key]) => make("td", "", String(Number(work[key].toFixed(work[key] < 100 ? 1 : 0)))));
  return make("tr", "", make("th", "", title), ...cells);
}
