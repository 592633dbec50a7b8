// This module shows the tree of pieces, and for the chosen one its pose and the lines that last moved it.

import { chooseJoint, choosePiece, goToStep, revealMover } from "./commands.js";
import { button, byId, make, onKeys, refill, scrollWithin } from "./dom.js";
import { CHANNELS, CHANNEL_NAMES, VISIBLE, inUserUnits, valueText } from "./run.js";
import { state, watch } from "./store.js";

const tree = byId("tree");
/** @type {{row: HTMLElement, joint: number, piece: number}[]} */
let entries = [];

/** Starts the tree and the details. */
export function startPieces() {
  watch(["run", "scene"], buildTree);
  watch(["run", "scene", "chosen"], markChosen);
  watch(["chosen"], () => {
    const row = entries[chosenIndex()]?.row;
    if (row) scrollWithin(tree, row);
  });
  watch(["run", "scene", "chosen", "moment"], drawPose);
  onKeys(tree, {
    ArrowDown: () => chooseEntry(chosenIndex() + 1),
    ArrowUp: () => chooseEntry(chosenIndex() - 1),
    Home: () => chooseEntry(0),
    End: () => chooseEntry(entries.length - 1),
  });
}

function buildTree() {
  const { run, scene } = state;
  if (!run || !scene) return;
  const { drivers, pieces } = run.record;
  /** @type {number[]} */
  const depths = [];
  entries = scene.joints.map(({ name, parent }, joint) => {
    depths.push(parent < 0 ? 0 : depths[parent] + 1);
    const row = make("div", drivers[joint] < 0 ? "unused" : "", name || "(no name)");
    if (drivers[joint] < 0) row.title = "The script does not name this piece";
    return { row, joint, piece: drivers[joint] };
  });
  const driven = new Set(drivers);
  pieces.forEach((name, piece) => {
    if (!driven.has(piece)) entries.push({ row: make("div", "absent", `${name} (not in the model)`), joint: -1, piece });
  });
  entries.forEach(({ row }, index) => {
    const depth = depths[index] ?? 0;
    Object.assign(row, { id: `piece-${index}`, role: "treeitem", ariaLevel: String(depth + 1) });
    row.style.paddingLeft = `${10 + 10 * Math.min(depth, 12)}px`;
    row.addEventListener("click", () => chooseEntry(index));
  });
  tree.replaceChildren(...entries.map(({ row }) => row));
}

function chosenIndex() {
  return entries.findIndex(({ joint, piece }) => joint === state.chosen.joint && piece === state.chosen.piece);
}

/** @param {number} index */
function chooseEntry(index) {
  const entry = entries[index];
  if (!entry) return;
  if (entry.joint >= 0) chooseJoint(entry.joint);
  else choosePiece(entry.piece);
  revealMover();
}

function markChosen() {
  const chosen = chosenIndex();
  entries.forEach(({ row }, index) => row.setAttribute("aria-selected", String(index === chosen)));
  tree.setAttribute("aria-activedescendant", entries[chosen]?.row.id ?? "");
}

/** @type {{key: string, cells: [channel: number, cell: HTMLElement][]}} */
let details = { key: "", cells: [] };

function drawPose() {
  const { run, moment, chosen } = state;
  if (!run) return;
  const pose = run.pose(moment);
  for (const { row, piece } of entries) row.classList.toggle("hidden", pose[piece * CHANNELS + VISIBLE] < 0.5);
  const channels = chosen.piece < 0 ? [] : CHANNEL_NAMES.map((_, kind) => chosen.piece * CHANNELS + kind);
  const steps = channels.map((channel) => run.lastCommand(channel, moment));
  const key = JSON.stringify([chosen, steps, steps.map((step) => run.placeOf(step)?.key), run.record.pieces[chosen.piece]]);
  if (key !== details.key) details = { key, cells: buildDetails(channels, steps) };
  for (const [channel, cell] of details.cells) cell.textContent = valueText(channel, inUserUnits(channel, pose[channel]));
}

/**
 * Returns the cells for the values, which change more often than the rest.
 * @param {number[]} channels
 * @param {number[]} steps By channel, this is the step that last gave it a command.
 */
function buildDetails(channels, steps) {
  const { run, chosen } = state;
  /** @type {[number, HTMLElement][]} */
  const cells = [];
  const rows = channels.flatMap((channel, kind) => {
    const step = steps[kind];
    if (!run || step < 0) return [];
    const cell = make("span", "value");
    cells.push([channel, cell]);
    const when = run.time(run.record.steps.ticks[step]);
    const link = button("link", () => goToStep(step), `${run.placeOf(step).key} at ${when}`);
    link.title = "Go back to the moment when this line ran";
    return [{ step, row: make("div", "channel", make("span", "", CHANNEL_NAMES[kind]), cell, link) }];
  });
  let heading = "Last moved by";
  if (chosen.piece < 0) heading = chosen.joint < 0 ? "Choose a piece to see which line moved it." : "The script does not name this piece.";
  else if (rows.length === 0) heading = "No line has moved this piece yet.";
  refill(byId("piece-details"), [make("p", "hint", heading), ...rows.toSorted((a, b) => b.step - a.step).map(({ row }) => row)]);
  return cells;
}
