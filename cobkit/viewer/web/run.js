// This module answers questions about a recorded run. It never runs a script.

/** @import { Moment } from "./store.js" */
/** @import { RunRecord, Thread } from "./types.js" */

export const CHANNELS = 8;
export const TURN = 3;
export const SCALE = 6;
export const VISIBLE = 7;
/** In a script's units this is one world unit, a full turn, and a piece's natural size. */
export const ONE = 65536;
export const CHANNEL_NAMES = ["move x", "move y", "move z", "turn x", "turn y", "turn z", "scale", "shown"];

/**
 * Returns how many items at the start of a sorted list pass a test.
 * @param {number} length
 * @param {(index: number) => boolean} passes
 */
export function countLeading(length, passes) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Returns the last entry of a sorted list whose first field is at most a limit.
 * @template {[number, ...unknown[]]} Entry
 * @param {Entry[]} entries
 * @param {number} limit
 * @returns {Entry | undefined}
 */
export function latest(entries, limit) {
  return entries[countLeading(entries.length, (index) => entries[index][0] <= limit) - 1];
}

/**
 * Returns a channel's value in world units, or in degrees from -180 to 180.
 * @param {number} channel
 * @param {number} value
 */
export function inUserUnits(channel, value) {
  const kind = channel % CHANNELS;
  if (kind === VISIBLE) return value;
  if (kind < TURN || kind === SCALE) return value / ONE;
  return (value / ONE - Math.round(value / ONE)) * 360;
}

/**
 * Returns a channel's value as text.
 * @param {number} channel
 * @param {number} value It is in the units of `inUserUnits`.
 */
export function valueText(channel, value) {
  const kind = channel % CHANNELS;
  if (kind === VISIBLE) return value > 0.5 ? "yes" : "no";
  return kind >= TURN && kind < SCALE ? `${value.toFixed(1)}°` : value.toFixed(2);
}

/** A run is a record, with the indexes that make it quick to look at any moment. */
export class Run {
  /** @param {RunRecord} record */
  constructor(record) {
    this.record = record;
    this.stepCount = record.steps.ticks.length;
    this.tracks = Object.entries(record.tracks).map(([channel, track]) => ({ channel: Number(channel), track }));
    this.commands = Object.entries(record.commands).map(([channel, list]) => ({ channel: Number(channel), list }));
    /** @type {Map<number, number[]>} */
    this.stepsByThread = new Map(record.threads.map((thread) => [thread.number, []]));
    record.steps.threads.forEach((number, step) => this.stepsByThread.get(number)?.push(step));
    this.places = record.lines.map(([file, line]) => {
      const name = record.files[file].name;
      return { file: name, line, key: `${name}:${line}` };
    });
  }

  /**
   * Returns the moment at which a tick has ended.
   * @param {number} wanted
   * @returns {Moment}
   */
  afterTick(wanted) {
    const tick = Math.max(0, Math.min(Math.round(wanted), this.record.ticks));
    const step = countLeading(this.stepCount, (index) => this.record.steps.ticks[index] <= tick);
    return { tick, step, isStepping: false };
  }

  /**
   * Returns the moment at which a step is about to run.
   * @param {number} step
   * @returns {Moment}
   */
  beforeStep(step) {
    return { tick: this.record.steps.ticks[step], step, isStepping: true };
  }

  /**
   * Returns the nearest later or earlier step that passes a test, or -1.
   * @param {Moment} moment
   * @param {number} direction It is 1 or -1.
   * @param {(step: number) => boolean} passes
   */
  findStep(moment, direction, passes) {
    let step = direction > 0 && !moment.isStepping ? moment.step : moment.step + direction;
    while (step >= 0 && step < this.stepCount && !passes(step)) step += direction;
    return step < this.stepCount ? step : -1;
  }

  /**
   * Returns the file and the line of a step.
   * @param {number} step
   */
  placeOf(step) {
    return this.places[this.record.steps.lines[step]];
  }

  /**
   * Returns a tick as the text of a time.
   * @param {number} tick
   */
  time(tick) {
    return `${(tick / this.record.rate).toFixed(2)} s`;
  }

  /**
   * Returns the value of each channel.
   * @param {Moment} moment
   */
  pose(moment) {
    const { poseTicks } = this.record.steps;
    const tick = moment.isStepping ? poseTicks[moment.step] : moment.tick;
    const values = this.record.rest.slice();
    for (const { channel, track } of this.tracks) values[channel] = valueAt(track, tick);
    // What has been placed at once since that tick is not in the tracks yet.
    for (const { channel, list } of this.commands) {
      let index = countLeading(list.length, (at) => list[at][0] < moment.step) - 1;
      while (index >= 0 && poseTicks[list[index][0]] >= tick && list[index][1] === null) index--;
      if (index >= 0 && poseTicks[list[index][0]] >= tick) values[channel] = list[index][1] ?? 0;
    }
    return values;
  }

  /**
   * Returns the step that last gave a channel a command, or -1.
   * @param {number} channel
   * @param {Moment} moment
   */
  lastCommand(channel, moment) {
    return latest(this.record.commands[channel] ?? [], moment.step - 1)?.[0] ?? -1;
  }

  /**
   * Returns the steps that give a piece a command, in order.
   * @param {number} piece
   */
  commandsOf(piece) {
    const own = this.commands.filter(({ channel }) => Math.floor(channel / CHANNELS) === piece);
    return own.flatMap(({ list }) => list.map(([step]) => step)).toSorted((a, b) => a - b);
  }

  /**
   * Returns the living threads. Each has the step at which it stands, or -1 before its first, and its next step.
   * @param {Moment} moment
   * @returns {{thread: Thread, step: number, next: number | undefined, isRunning: boolean}[]}
   */
  threadsAt(moment) {
    const reached = moment.isStepping ? moment.step + 1 : moment.step;
    const living = this.record.threads.filter(
      ({ from, to, start, end }) =>
        from <= moment.step && start <= moment.tick && (to === null || to > moment.step || (end ?? 0) > moment.tick),
    );
    return living.map((thread) => {
      const steps = this.stepsByThread.get(thread.number) ?? [];
      const count = countLeading(steps.length, (index) => steps[index] < reached);
      const step = steps[count - 1] ?? -1;
      return { thread, step, next: steps.at(count), isRunning: moment.isStepping && step === moment.step };
    });
  }
}

/**
 * @param {number[]} track
 * @param {number} tick
 */
function valueAt(track, tick) {
  const at = 2 * Math.max(0, countLeading(track.length / 2, (index) => track[2 * index] <= tick) - 1);
  if (at + 2 >= track.length) return track[at + 1];
  return track[at + 1] + ((track[at + 3] - track[at + 1]) * (tick - track[at])) / (track[at + 2] - track[at]);
}
