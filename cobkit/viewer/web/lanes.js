// This module says what the rows of the timeline hold, and draws them: curves of pieces, or lives of threads.

import { choosePiece, revealMover } from "./commands.js";
import { AXIS_COLOURS } from "./overlay.js";
import { CHANNELS, CHANNEL_NAMES, SCALE, TURN, inUserUnits, valueText } from "./run.js";
import { state, update } from "./store.js";

/** @import { Run } from "./run.js" */
/** @import { Thread } from "./types.js" */

/**
 * A lane draws itself from the top of the pen's frame. `xOf` gives the pixel of a tick.
 * @typedef {object} Lane
 * @property {string} name
 * @property {number} height
 * @property {boolean} isChosen
 * @property {() => void} choose
 * @property {(pen: CanvasRenderingContext2D, xOf: (tick: number) => number) => void} draw
 * @property {(tick: number, slack: number) => string} describe
 */

const HEIGHT = 20;
const CHOSEN_HEIGHT = 64;
const MOST_LANES = 200;
/** @type {Record<string, string>} */
const STATUS_COLOURS = { returned: "#4d9fe8", running: "#56c271", killed: "#b083f0" };
const FAILED_COLOUR = "#ff7b72";

/**
 * Returns a lane for each piece that changes.
 * @param {Run} run
 * @returns {Lane[]}
 */
export function curveLanes(run) {
  const byPiece = Map.groupBy(run.tracks, ({ channel }) => Math.floor(channel / CHANNELS));
  return [...byPiece].slice(0, MOST_LANES).map(([piece, tracks]) => {
    const isChosen = piece === state.chosen.piece;
    const height = isChosen ? CHOSEN_HEIGHT : HEIGHT;
    return {
      name: run.record.pieces[piece],
      height,
      isChosen,
      choose() {
        choosePiece(piece);
        revealMover();
      },
      draw(pen, xOf) {
        let left = 4;
        for (const { channel, track } of tracks) {
          const caption = drawCurve(pen, xOf, height, channel, [...track, run.record.ticks, track[track.length - 1]]);
          if (!isChosen) continue;
          pen.fillStyle = pen.strokeStyle;
          pen.fillText(caption, left, 12);
          left += pen.measureText(caption).width + 14;
        }
      },
      describe: () => "",
    };
  });
}

/**
 * Each curve fills the height of its lane. An angle has a gap where it passes half a turn.
 * It returns a caption with the range of the values.
 * @param {CanvasRenderingContext2D} pen
 * @param {(tick: number) => number} xOf
 * @param {number} height
 * @param {number} channel
 * @param {number[]} track
 */
function drawCurve(pen, xOf, height, channel, track) {
  const kind = channel % CHANNELS;
  const isTurn = kind >= TURN && kind < SCALE;
  /** @type {{tick: number, value: number, isStart: boolean}[]} */
  const points = [];
  for (let at = 0; at < track.length; at += 2) {
    const [tick, value] = [track[at], inUserUnits(channel, track[at + 1])];
    const change = (track[at + 1] - track[at - 1]) * (360 / 65536);
    const last = points.at(-1);
    if (isTurn && last && tick - last.tick > 1 && Math.abs(last.value + change) > 180) {
      const edge = 180 * Math.sign(change);
      const when = last.tick + ((tick - last.tick) * (edge - last.value)) / change;
      points.push({ tick: when, value: edge, isStart: false }, { tick: when, value: -edge, isStart: true });
    }
    const jumps = isTurn && last !== undefined && tick - last.tick <= 1 && Math.abs(value - last.value) > 180;
    points.push({ tick, value, isStart: jumps });
  }
  const low = points.reduce((least, { value }) => Math.min(least, value), Infinity);
  const high = points.reduce((most, { value }) => Math.max(most, value), low);
  const room = height > HEIGHT ? height - HEIGHT : height - 6;
  Object.assign(pen, { strokeStyle: kind < SCALE ? AXIS_COLOURS[kind % 3] : "#c9d1dc", lineWidth: 1.25 });
  pen.setLineDash(kind < TURN ? [3, 2] : []);
  pen.beginPath();
  for (const { tick, value, isStart } of points) {
    pen[isStart ? "moveTo" : "lineTo"](xOf(tick), height - 3 - ((value - low) / (high - low || 1)) * room);
  }
  pen.stroke();
  return `${CHANNEL_NAMES[kind]}: ${valueText(channel, low)} to ${valueText(channel, high)}`;
}

/**
 * Returns a lane for each script that began a thread.
 * @param {Run} run
 * @returns {Lane[]}
 */
export function threadLanes(run) {
  /** @param {Thread} thread */
  const endOf = (thread) => thread.end ?? run.record.ticks;
  return [...Map.groupBy(run.record.threads, ({ script }) => script)].slice(0, MOST_LANES).map(([name, threads]) => ({
    name,
    height: HEIGHT,
    isChosen: false,
    choose() {
      const step = run.stepsByThread.get(threads[0].number)?.[0];
      if (step !== undefined) update({ revealed: { ...run.placeOf(step) } });
    },
    draw(pen, xOf) {
      for (const thread of threads) {
        pen.fillStyle = STATUS_COLOURS[thread.status] ?? FAILED_COLOUR;
        pen.fillRect(xOf(thread.start), 5, Math.max(1.5, xOf(endOf(thread)) - xOf(thread.start) - 1), HEIGHT - 10);
      }
    },
    describe(tick, slack) {
      const thread = threads.findLast((one) => one.start <= tick + slack && tick - slack <= endOf(one));
      if (!thread) return "";
      const cause = thread.signal === undefined ? "" : ` by #${thread.killer} at ${run.places[thread.signal].key}`;
      return `#${thread.number} ${name}, ${run.time(thread.start)} to ${run.time(endOf(thread))}: ${thread.status}${cause}`;
    },
  }));
}
