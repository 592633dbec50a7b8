// This module shows the source, with the threads, breakpoints, findings, costs and the chosen piece on its lines.

import { choosePiece } from "./commands.js";
import { byId, make, onKeys, scrollWithin } from "./dom.js";
import { colouredLines } from "./highlight.js";
import { clamp } from "./math.js";
import { state, update, watch } from "./store.js";

const box = byId("source");
const chooser = byId("files", HTMLSelectElement);

let shown = { name: "", text: "", pieces: "" };
/** The file has changed since the run was made, so the lines of the run do not fit it. */
let isBroken = false;
/** @type {HTMLElement[]} */
let rows = [];
let caret = 0;
/** @type {Map<number, string>} */
let badges = new Map();

/** Starts the source view. */
export function startSource() {
  watch(["run", "revealed", "brokenFiles"], showFile);
  watch(["run", "revealed", "errors"], markFindings);
  watch(["run", "revealed", "brokenFiles", "chosen"], markPiece);
  watch(["run", "revealed", "brokenFiles", "breakpoints"], markBreakpoints);
  watch(["run", "revealed", "brokenFiles", "profile", "phase", "panel"], markHeat);
  watch(["run", "revealed", "brokenFiles", "moment"], markThreads);
  watch(["revealed"], () => moveCaret(state.revealed?.line || 1));
  chooser.addEventListener("change", () => update({ revealed: { file: chooser.value, line: 1 } }));
  box.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    moveCaret(rows.findIndex((row) => row.contains(target)) + 1 || caret);
    if (target.dataset.piece) choosePiece(Number(target.dataset.piece));
    else if (target.className === "number") toggleBreakpoint();
  });
  onKeys(box, {
    ArrowDown: () => moveCaret(caret + 1),
    ArrowUp: () => moveCaret(caret - 1),
    PageDown: () => moveCaret(caret + 15),
    PageUp: () => moveCaret(caret - 15),
    b: toggleBreakpoint,
    Enter: chooseNextPiece,
  });
}

function showFile() {
  const { run, brokenFiles, revealed } = state;
  const files = new Map([...(run?.record.files ?? []), ...brokenFiles].map((file) => [file.name, file]));
  const file = files.get(revealed?.file ?? "") ?? [...files.values()][0] ?? { name: "", text: "" };
  const pieces = run?.record.pieces ?? [];
  chooser.replaceChildren(...[...files.keys()].map((name) => new Option(name, name, false, name === file.name)));
  isBroken = brokenFiles.includes(file);
  if (file.name === shown.name && file.text === shown.text && pieces.join() === shown.pieces) return;
  shown = { ...file, pieces: pieces.join() };
  rows = colouredLines(file, pieces).map((code, index) =>
    make("div", "row", make("span", "number", String(index + 1)), code, make("span", "badge"), make("span", "heat")),
  );
  badges = new Map();
  const { scrollTop } = box;
  const all = document.createDocumentFragment();
  for (const row of rows) all.append(row);
  box.replaceChildren(all);
  box.scrollTop = scrollTop;
}

/**
 * Gives a class to some lines of the file, and takes it from all others.
 * @param {string} className
 * @param {number[]} lines
 */
function markLines(className, lines) {
  for (const row of box.querySelectorAll(`.${className}`)) row.classList.remove(className);
  for (const line of lines) rows[line - 1]?.classList.add(className);
}

/** @param {number} line */
function moveCaret(line) {
  if (rows.length === 0) return;
  caret = clamp(line, 1, rows.length);
  markLines("caret", [caret]);
  scrollWithin(box, rows[caret - 1]);
}

function toggleBreakpoint() {
  const [breakpoints, key] = [new Set(state.breakpoints), `${shown.name}:${caret}`];
  if (!breakpoints.delete(key)) breakpoints.add(key);
  update({ breakpoints });
}

function chooseNextPiece() {
  const pieces = [...(rows[caret - 1]?.querySelectorAll("span") ?? [])].flatMap(({ dataset }) => dataset.piece ?? []).map(Number);
  if (pieces.length) choosePiece(pieces[(pieces.lastIndexOf(state.chosen.piece) + 1) % pieces.length]);
}

function markBreakpoints() {
  markLines("breakpoint", rows.map((_, index) => index + 1).filter((line) => state.breakpoints.has(`${shown.name}:${line}`)));
}

function markFindings() {
  for (const note of box.querySelectorAll(".note")) note.remove();
  const findings = [...state.errors, ...(isBroken ? [] : (state.run?.record.findings ?? []))];
  for (const { file, line, severity, message } of findings) {
    if (file === shown.name) rows[line - 1]?.append(make("div", `note ${severity}`, `${severity}: ${message}`));
  }
}

/** A macro can move a piece without naming it, so the lines that gave it commands are marked too. */
function markPiece() {
  const { run, chosen } = state;
  for (const name of box.querySelectorAll(".chosen")) name.classList.remove("chosen");
  for (const name of box.querySelectorAll(`[data-piece="${chosen.piece}"]`)) name.classList.add("chosen");
  if (!run) return;
  const places = new Set(run.commandsOf(chosen.piece).map((step) => run.placeOf(step)));
  markLines("mover", [...places].filter(({ file }) => file === shown.name && !isBroken).map(({ line }) => line));
}

function markHeat() {
  const phase = state.panel === "profile" && !isBroken ? state.profile?.[state.phase] : null;
  const lines = phase?.lines.filter(({ path, line }) => path === shown.name && rows[line - 1]) ?? [];
  for (const row of box.querySelectorAll(".hot")) row.querySelector(".heat")?.replaceChildren();
  markLines("hot", lines.map(({ line }) => line));
  for (const { line, cost } of phase ? lines : []) {
    rows[line - 1].style.setProperty("--heat", String(Math.sqrt(cost / (phase?.lines[0].cost || 1))));
    rows[line - 1].querySelector(".heat")?.append(`${((100 * cost) / (phase?.cost || 1)).toFixed(1)}%`);
  }
}

function markThreads() {
  const { run, moment } = state;
  /** @type {Map<number, string[]>} */
  const standing = new Map();
  const running = [];
  for (const { thread, step, isRunning } of run && !isBroken ? run.threadsAt(moment) : []) {
    const place = run?.placeOf(step);
    if (place?.file !== shown.name) continue;
    if (!standing.has(place.line)) standing.set(place.line, []);
    standing.get(place.line)?.push(`#${thread.number}`);
    if (isRunning) running.push(place.line);
  }
  const wanted = new Map([...standing].map(([line, all]) => [line, all.length > 3 ? `${all.length} threads` : all.join(" ")]));
  for (const line of new Set([...badges.keys(), ...wanted.keys()])) {
    if (badges.get(line) === wanted.get(line)) continue;
    rows[line - 1]?.querySelector(".badge")?.replaceChildren(wanted.get(line) ?? "");
    rows[line - 1]?.classList.toggle("paused", wanted.has(line));
  }
  badges = wanted;
  markLines("running", running);
}
