// This module keeps the page in step with the server: it asks for a new run after each action and each saved file.

import { frameUnit } from "./camera.js";
import { goToTick, replaceRun, showFinding } from "./commands.js";
import { byId } from "./dom.js";
import { Scene } from "./scene.js";
import { flush, state, update, watch } from "./store.js";

/** @import { Action, RunAnswer } from "./types.js" */

/** Playback goes back to the last action after this long, so that a run stays short and replays quickly. */
const LOOP_SECONDS = 40;
const MARGIN_SECONDS = 2;
const SLOW_MILLISECONDS = 200;
const RETRY_MILLISECONDS = 1500;

/**
 * Sends a request, and returns the answer. It throws an Error with the server's words if that refuses.
 * @param {string} route
 * @param {object} request
 * @param {AbortSignal} [signal]
 */
export async function ask(route, request, signal) {
  const response = await fetch(route, { method: "POST", body: JSON.stringify(request), signal });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Shows a remark of the server, or what went wrong with a request.
 * @param {unknown} remark
 */
export function say(remark) {
  let text = remark instanceof Error ? remark.message : String(remark);
  if (remark instanceof TypeError) text = "The server does not answer. Is `cobkit view` still running?";
  byId("status").textContent = text;
}

/** A session is the unit that the page shows, with the actions that were done to it. */
export class Session {
  /** @param {(answer: RunAnswer) => void} onAnswer */
  constructor(onAnswer) {
    this.onAnswer = onAnswer;
    this.unit = -1;
    this.isLife = false;
    /** @type {Action[]} */
    this.actions = [];
    /** @type {Partial<RunAnswer>} */
    this.known = {};
    this.isNew = true;
    this.isBusy = false;
    this.isSlow = false;
    this.isOutdated = false;
    this.profiled = 0;
    /** A run was last asked to go on past this tick. */
    this.extendedAt = -1;
    this.watching = new AbortController();
    /** This names the unit and the version that `watching` is for. */
    this.watched = "";
    watch(["panel", "run"], () => void this.loadProfile());
    watch(["moment"], () => this.extend());
  }

  /** @param {number} unit */
  open(unit) {
    Object.assign(this, { unit, actions: [], known: {}, isNew: true, profiled: 0, extendedAt: -1 });
    update({ isPlaying: false, profile: null, breakpoints: new Set(), zoom: null, followed: 0, phase: "idle" });
    say("Loading…");
    return this.refresh();
  }

  /**
   * Does an action at the present moment, and plays on from there.
   * @param {Omit<Action, "tick">} action
   */
  async act(action) {
    const tick = Math.max(state.moment.tick, this.known.bornAt ?? 0);
    goToTick(tick);
    update({ isPlaying: false });
    await this.setActions([...this.actions, { ...action, tick }].toSorted((a, b) => a.tick - b.tick));
    update({ isPlaying: true });
  }

  /** @param {Action[]} actions */
  setActions(actions) {
    this.actions = actions;
    this.extendedAt = -1;
    return this.refresh();
  }

  /**
   * Asks for the run. Only one request is under way at a time, and the answer to an outdated one is dropped.
   * A hurried run ends just after the present moment, and `extend` then asks for the rest.
   */
  async refresh(isHurried = false) {
    this.isOutdated = true;
    if (this.isBusy) return;
    this.isBusy = true;
    try {
      while (this.isOutdated) {
        this.isOutdated = false;
        const { unit, isLife, actions, known } = this;
        const tick = this.isNew ? 0 : state.moment.tick;
        const began = performance.now();
        const answer = await ask("run", { unit, isLife, isHurried, actions, tick, sceneVersion: known.sceneVersion });
        if (isHurried) this.extendedAt = -1;
        else this.isSlow = performance.now() - began > SLOW_MILLISECONDS;
        isHurried = false;
        if (!this.isOutdated) this.show(answer);
      }
    } catch (error) {
      say(error);
      await pause();
    }
    this.isBusy = false;
    void this.watchFiles();
  }

  /** @param {RunAnswer} answer */
  show(answer) {
    const { run, scene, errors, brokenFiles, remarks = [] } = answer;
    const hasChanged = answer.version !== this.known.version;
    const actions = this.isLife ? [] : this.actions.map((action, index) => ({ ...action, remark: remarks[index] }));
    const newRemarks = actions.filter(({ remark }, index) => remark && remark !== state.actions[index]?.remark);
    say(newRemarks.map(({ label, remark }) => `${label}: ${remark}`).join("; "));
    this.known = { ...this.known, ...answer };
    if (this.isNew) update({ run: null, scene: null, chosen: { joint: -1, piece: -1 }, revealed: null });
    if (scene) update({ scene: new Scene(scene) });
    if (run) replaceRun(run);
    if (run && this.isNew) {
      this.isNew = false;
      goToTick(answer.bornAt ?? 0);
      frameUnit();
      update({ isPlaying: !matchMedia("(prefers-reduced-motion)").matches });
    }
    update({ errors, brokenFiles, actions });
    const firstError = errors.find(({ severity }) => severity === "error");
    if (hasChanged && firstError) showFinding(firstError);
    this.onAnswer(answer);
    flush();
  }

  /** Waits until a file changes, and then asks for the run again. */
  async watchFiles() {
    const request = { unit: this.unit, version: this.known.version };
    if (this.watched === JSON.stringify(request)) return;
    this.watched = JSON.stringify(request);
    this.watching.abort();
    const { signal } = (this.watching = new AbortController());
    while (!signal.aborted) {
      try {
        const { hasChanged } = await ask("watch", request, signal);
        if (!hasChanged) continue;
        this.watched = "";
        return void this.refresh(this.isSlow);
      } catch (error) {
        if (!signal.aborted) say(error);
        await pause();
      }
    }
  }

  /** The profile takes a run of its own, so it is asked for only while it is shown. */
  async loadProfile() {
    const { version = 0 } = this.known;
    if (state.panel !== "profile" || !state.run || this.profiled === version) return;
    this.profiled = version;
    const profile = await ask("profile", { unit: this.unit }).catch(say);
    if (profile && this.profiled === version) update({ profile });
  }

  /** Asks for more of the run when the present moment comes near its end. */
  extend() {
    const { run, moment, isPlaying } = state;
    if (!run || this.isLife || this.isNew || this.extendedAt === run.record.ticks) return;
    const isNearEnd = moment.tick > run.record.ticks - MARGIN_SECONDS * run.record.rate;
    const loops = isPlaying && run.record.ticks > this.lastActionTick() + LOOP_SECONDS * run.record.rate;
    if (!isNearEnd || loops) return;
    this.extendedAt = run.record.ticks;
    void this.refresh();
  }

  /** Tells whether playback goes on from the end of the run, and takes it back to the last action if so. */
  onEnd() {
    const ticks = state.run?.record.ticks ?? 0;
    if (this.isBusy) return true;
    if (this.isLife || ticks <= this.lastActionTick() + LOOP_SECONDS * (state.run?.record.rate ?? 0)) return false;
    goToTick(this.lastActionTick());
    return true;
  }

  lastActionTick() {
    return this.actions.at(-1)?.tick ?? this.known.bornAt ?? 0;
  }
}

function pause() {
  return new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
}
