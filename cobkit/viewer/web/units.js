// This module lists the units of a game, with a search.

import { button, byId, make, onKeys } from "./dom.js";

/**
 * Fills the list, and returns a function that opens a unit by its number.
 * @param {[name: string, script: string][]} units
 * @param {(unit: number) => void} onOpen
 */
export function startUnits(units, onOpen) {
  const [list, search] = [byId("unit-list"), byId("unit-search", HTMLInputElement)];
  /** @param {number} unit */
  const open = (unit) => {
    buttons.forEach((element, number) => element.setAttribute("aria-current", String(number === unit)));
    onOpen(unit);
  };
  const buttons = units.map(([name, script], unit) => {
    const isBorrowed = !script.toLowerCase().startsWith(`${name.toLowerCase()}.`);
    const element = button("", () => open(unit), name, make("span", "hint", isBorrowed ? ` ${script}` : ""));
    return Object.assign(element, { tabIndex: -1 });
  });
  const found = () => buttons.filter((element) => !element.hidden);
  /** @param {number} direction */
  const moveFocus = (direction) => {
    const index = found().findIndex((element) => element === document.activeElement);
    (found()[index + direction] ?? search).focus();
  };
  list.replaceChildren(...buttons);
  search.placeholder = `Search ${units.length} units`;
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    buttons.forEach((element, unit) => (element.hidden = !units[unit].join(" ").toLowerCase().includes(wanted)));
  });
  const exact = () => buttons[units.findIndex(([name]) => name.toLowerCase() === search.value.trim().toLowerCase())];
  onKeys(search, { Enter: () => (exact() ?? found()[0])?.click() });
  onKeys(byId("units"), { ArrowDown: () => moveFocus(1), ArrowUp: () => moveFocus(-1) });
  byId("units").hidden = units.length < 2;
  return open;
}
