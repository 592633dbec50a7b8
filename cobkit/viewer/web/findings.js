// This module lists the findings, and shows what keeps the page from being up to date.

import { showFinding } from "./commands.js";
import { button, byId, make, refill } from "./dom.js";
import { state, watch } from "./store.js";

/** @import { Finding } from "./types.js" */

/** Starts the list and the banner. */
export function startFindings() {
  watch(["run"], () => {
    const findings = state.run?.record.findings ?? [];
    const count = byId("finding-count");
    count.textContent = String(findings.length);
    count.className = `count ${["error", "warning"].find((kind) => findings.some(({ severity }) => severity === kind)) ?? ""}`;
    refill(byId("findings"), findings.map(findingButton));
  });
  watch(["run", "errors"], () => {
    const first = state.errors.find(({ severity }) => severity === "error") ?? state.errors[0];
    const remark = make("span", "hint", state.run ? "The page shows the last run that worked." : "");
    refill(byId("banner"), first ? [findingButton(first), remark] : []);
  });
  watch(["run", "scene"], () => {
    const { run, scene } = state;
    if (!run || !scene) return;
    const { hasModel, missingTextures } = scene.record;
    const remarks = [];
    if (!hasModel) remarks.push("No model was found, so the pieces stand side by side.");
    if (missingTextures.length === 1) remarks.push(`The texture ${missingTextures[0]} is missing or cannot be read.`);
    if (missingTextures.length > 1) remarks.push(`${missingTextures.length} textures are not in the game.`);
    if (run.record.cutAt !== null) remarks.push(`The recording is full at ${run.time(run.record.cutAt)}.`);
    Object.assign(byId("remarks"), { textContent: remarks.join(" "), title: missingTextures.join(", ") });
  });
}

/** @param {Finding} finding */
function findingButton(finding) {
  const { file, line, severity, rule, message } = finding;
  const place = make("span", "place", line ? `${file}:${line}` : file);
  const parts = [make("b", "", severity), " ", place, ` ${message} `, make("span", "hint", rule)];
  return button(`finding ${severity}`, () => showFinding(finding), ...parts);
}
