// This module has the buttons and forms that do things to a live unit, and the list of what was done.

import { goToTick } from "./commands.js";
import { button, byId, make, refill } from "./dom.js";
import { ask, say } from "./live.js";
import { state, watch } from "./store.js";

/** @import { Session } from "./live.js" */
/** @import { Point, RunAnswer } from "./types.js" */

const HIT_PERCENT = 25;

/** @type {[label: string, ability: string, kind: string, values?: () => number[]][]} */
const BUTTONS = [
  ["Walk", "move", "move"],
  ["Stop", "move", "stop"],
  ["Activate", "switch", "on"],
  ["Deactivate", "switch", "off"],
  ["Attack", "attack", "aim", nextTarget],
  ["Cease", "attack", "cease"],
  ["Build", "build", "build", () => [countOf("build") % 2 ? -60 : 45]],
  ["Stop building", "build", "stop-building"],
  ["Hit", "", "hit", () => [Math.max(5, 100 - HIT_PERCENT * (countOf("hit") + 1))]],
  ["Kill", "", "kill", () => [50, 3]],
];

/** @param {string} kind */
function countOf(kind) {
  return state.actions.filter((action) => action.kind === kind && action.tick <= state.moment.tick).length;
}

/** Returns a point on the ground, to the right and to the left in turn. */
function nextTarget() {
  const radius = state.scene?.bounds.radius ?? 20;
  return [(countOf("aim") % 2 ? 2 : -1) * radius, 0, (countOf("aim") % 2 ? -0.5 : 1.8) * radius];
}

/**
 * Starts the controls.
 * @param {Session} session
 */
export function startActions(session) {
  const buttons = BUTTONS.map(([label, , kind, values]) =>
    button("", () => session.act({ label, kind, values: values?.() ?? [] }), label),
  );
  byId("orders").prepend(...buttons);
  onSubmit("call-form", ([text]) => session.act({ label: text, kind: "call", values: [text] }));
  onSubmit("set-form", (values) => session.act({ label: `set ${values.join(" to ")}`, kind: "set", values }));
  byId("clear").addEventListener("click", () => {
    goToTick(session.known.bornAt ?? 0);
    void session.setActions([]);
  });
  byId("save").addEventListener("click", () => {
    const tick = Math.max(state.moment.tick, session.lastActionTick());
    ask("save", { unit: session.unit, actions: session.actions, tick }).then(({ path }) => say(`Saved as ${path}`), say);
  });
  const mode = byId("mode", HTMLSelectElement);
  mode.addEventListener("change", () => {
    session.isLife = mode.value === "life";
    for (const id of ["orders", "action-forms"]) byId(id, HTMLFieldSetElement).disabled = session.isLife;
    goToTick(0);
    void session.refresh();
  });
  watch(["actions"], () => listActions(session));
}

/**
 * Fits the controls to what a unit can do.
 * @param {RunAnswer} answer
 */
export function offerActions({ run, abilities, ports }) {
  if (!run || !abilities || !ports) return;
  byId("orders").querySelectorAll("button").forEach((element, index) => {
    element.hidden = !["", ...abilities].includes(BUTTONS[index][1]);
  });
  byId("aim-hint").hidden = !abilities.includes("attack");
  byId("script-names").replaceChildren(...run.scripts.map((name) => new Option("", `${name}()`)));
  byId("port-names").replaceChildren(...ports.map((name) => new Option("", name)));
}

/**
 * Has the unit fire at a point, if it has a weapon.
 * @param {Session} session
 * @param {Point} point
 */
export function aimAt(session, point) {
  if (session.isLife || !session.known.abilities?.includes("attack")) return;
  void session.act({ label: `Attack ${Math.round(point[0])}, ${Math.round(point[2])}`, kind: "aim", values: point });
}

/**
 * @param {string} id
 * @param {(texts: string[]) => unknown} action
 */
function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action([...byId(id).querySelectorAll("input")].map(({ value }) => value));
  });
}

/** @param {Session} session */
function listActions(session) {
  const rows = state.actions.map(({ tick, label, remark }, index) => {
    const remove = button("link", () => session.setActions(session.actions.toSpliced(index, 1)), "remove");
    const time = button("link", () => goToTick(tick), state.run?.time(tick) ?? "");
    return make("div", "action-row", time, make("span", "", label, make("span", "remark", remark ? ` ${remark}` : "")), remove);
  });
  byId("action-count").textContent = String(rows.length);
  refill(byId("action-list"), rows);
}
