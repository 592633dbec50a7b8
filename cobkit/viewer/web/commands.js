// This module has the changes of state that several parts of the page make.

import { button } from "./dom.js";
import { Run } from "./run.js";
import { state, update } from "./store.js";

/** @import { Finding, RunRecord } from "./types.js" */

/**
 * Shows a new run at the same moment as the old one.
 * @param {RunRecord} record
 */
export function replaceRun(record) {
  const [old, run, { tick, step, isStepping }] = [state.run, new Run(record), state.moment];
  let moment = run.afterTick(tick);
  if (old && isStepping) {
    const same = run.record.steps.ticks.indexOf(tick) + step - old.record.steps.ticks.indexOf(tick);
    if (run.record.steps.ticks[same] === tick) moment = run.beforeStep(same);
  }
  // An edit may have given the pieces other numbers.
  const piece = record.pieces.findIndex((name) => name === old?.record.pieces[state.chosen.piece]);
  const joint = state.chosen.joint < record.drivers.length ? state.chosen.joint : -1;
  update({ run, moment });
  if (piece < 0) chooseJoint(joint);
  else choosePiece(piece);
}

/**
 * Chooses a piece of the model, or none for -1.
 * @param {number} joint
 */
export function chooseJoint(joint) {
  choose(joint, state.run?.record.drivers[joint] ?? -1);
}

/**
 * Chooses a piece of the script, or none for -1.
 * @param {number} piece
 */
export function choosePiece(piece) {
  choose(piece < 0 ? -1 : (state.run?.record.drivers.indexOf(piece) ?? -1), piece);
}

/**
 * @param {number} joint
 * @param {number} piece
 */
function choose(joint, piece) {
  if (joint !== state.chosen.joint || piece !== state.chosen.piece) update({ chosen: { joint, piece } });
}

/** Shows the line that last moved the chosen piece, or else the first that will. */
export function revealMover() {
  const { run, moment, chosen } = state;
  if (!run) return;
  const steps = run.commandsOf(chosen.piece);
  const step = steps.findLast((one) => one < moment.step) ?? steps[0];
  if (step !== undefined) update({ revealed: { ...run.placeOf(step) } });
}

/**
 * Goes to the end of a tick.
 * @param {number} tick
 */
export function goToTick(tick) {
  if (state.run) update({ moment: state.run.afterTick(tick) });
}

/**
 * Pauses before a step, and shows its line. Nothing happens for -1.
 * @param {number} step
 */
export function goToStep(step) {
  const { run } = state;
  if (run && step >= 0) update({ moment: run.beforeStep(step), isPlaying: false, revealed: { ...run.placeOf(step) } });
}

/**
 * Shows the moment, the piece and the line of a finding together.
 * @param {Finding} finding
 */
export function showFinding({ tick, step, piece, file, line }) {
  if (tick !== undefined) {
    goToTick(tick);
    goToStep(step ?? -1);
    choosePiece(piece ?? -1);
    update({ isPlaying: false });
  }
  update({ revealed: { file, line } });
}

/**
 * Returns a button that shows a line of the source.
 * @param {{file: string, line: number}} place
 */
export function lineLink({ file, line }) {
  return button("link", () => update({ revealed: { file, line } }), `${file}:${line}`);
}
