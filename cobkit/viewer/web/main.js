// This module starts the page: with the run that it holds, or else with a server.

import { aimAt, offerActions, startActions } from "./actions.js";
import { frameUnit } from "./camera.js";
import { chooseJoint, goToTick, replaceRun } from "./commands.js";
import { byId } from "./dom.js";
import { startFindings } from "./findings.js";
import { Session, ask, say } from "./live.js";
import { startPieces } from "./pieces.js";
import { startProfile } from "./profile.js";
import { Scene } from "./scene.js";
import { startSource } from "./source.js";
import { state, update, watch } from "./store.js";
import { startTabs } from "./tabs.js";
import { startThreads } from "./threads.js";
import { startTimeline } from "./timeline.js";
import { startTransport } from "./transport.js";
import { startUnits } from "./units.js";
import { startViewport } from "./viewport.js";

/** @type {{run: import("./types.js").RunRecord, scene: import("./types.js").SceneRecord, profile: import("./types.js").Profile} | null} */
const recording = JSON.parse(byId("run").textContent ?? "");
const session = recording ? null : new Session(offerActions);
const address = () => new URLSearchParams(location.hash.slice(1));

for (const element of document.querySelectorAll("[data-live]")) element.toggleAttribute("hidden", !session);
startViewport((point) => (session ? aimAt(session, point) : chooseJoint(-1)));
startTransport(() => session?.onEnd() ?? false);
startPieces();
startSource();
startThreads();
startFindings();
startProfile();
startTimeline();
startTabs("panel");
startTabs("lanes");
watch(["run"], () => {
  const { title = "cobkit", engine = "" } = state.run?.record ?? {};
  document.title = byId("title").textContent = title;
  byId("engine").textContent = engine;
  document.body.classList.toggle("no-run", !state.run);
});
addEventListener("hashchange", goToAddress);

if (recording) {
  update({ scene: new Scene(recording.scene), profile: recording.profile });
  replaceRun(recording.run);
  frameUnit();
  goToAddress();
} else if (session) {
  startLive(session).catch(say);
}

/** An address that ends in `#t=2.5` shows that second. */
function goToAddress() {
  const seconds = Number.parseFloat(address().get("t") ?? "");
  if (!state.run || Number.isNaN(seconds)) return;
  goToTick(seconds * state.run.record.rate);
  update({ isPlaying: false });
}

/** @param {Session} live */
async function startLive(live) {
  startActions(live);
  /** @type {{units: [string, string][], first: number | null}} */
  const { units, first } = await ask("units", {});
  const open = startUnits(units, async (unit) => {
    const isFirst = live.unit < 0;
    // With the unit in the address, a reload of the page keeps it.
    if (!isFirst) history.replaceState(null, "", `#${new URLSearchParams({ unit: units[unit][0] })}`);
    await live.open(unit);
    if (isFirst) goToAddress();
  });
  const named = units.findIndex(([name]) => name === address().get("unit"));
  open(named >= 0 ? named : (first ?? 0));
}
