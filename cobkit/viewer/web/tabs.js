// This module switches between the tabs of the inspector, and those of the timeline.

import { byId, onKeys } from "./dom.js";
import { state, update, watch } from "./store.js";

/**
 * Ties a row of tabs to a key of the state. Each tab has its value, and controls one element.
 * @param {"panel" | "lanes"} key
 */
export function startTabs(key) {
  const row = byId(`${key}-tabs`);
  const tabs = [...row.querySelectorAll("button")].filter((tab) => !tab.hidden);
  /** @param {number} direction */
  const shift = (direction) => {
    const index = tabs.findIndex(({ value }) => value === state[key]);
    const tab = tabs[(index + direction + tabs.length) % tabs.length];
    tab.focus();
    tab.click();
  };
  const draw = () => {
    for (const tab of tabs) {
      const isOpen = tab.value === state[key];
      Object.assign(tab, { ariaSelected: String(isOpen), tabIndex: isOpen ? 0 : -1 });
      byId(tab.getAttribute("aria-controls") ?? "").hidden = !isOpen;
    }
  };
  for (const tab of tabs) tab.addEventListener("click", () => update({ [key]: tab.value }));
  onKeys(row, { ArrowLeft: () => shift(-1), ArrowRight: () => shift(1) });
  watch([key], draw);
  draw();
}
