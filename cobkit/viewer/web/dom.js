// This module makes and finds elements. Text always goes in as text, and never as HTML.

/**
 * Returns the element with an id.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (element);
}

/**
 * Returns a new element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * Returns a new button.
 * @param {string} className
 * @param {() => void} onClick
 * @param {...(Node | string)} children
 */
export function button(className, onClick, ...children) {
  const element = make("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

/**
 * Gives an element new children. The keyboard's focus stays on the button that is at the same place.
 * @param {HTMLElement} parent
 * @param {Node[]} children
 */
export function refill(parent, children) {
  const focused = document.activeElement;
  const place = parent.contains(focused) ? [...parent.querySelectorAll("button")].findIndex((b) => b === focused) : -1;
  parent.replaceChildren(...children);
  if (place >= 0) parent.querySelectorAll("button")[place]?.focus({ preventScroll: true });
}

/**
 * Scrolls a box, and never the page, so that an element in it can be seen.
 * @param {HTMLElement} box
 * @param {Element} element
 * @param {number} [margin] This much of the top of the box is covered.
 */
export function scrollWithin(box, element, margin = 0) {
  const outer = box.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  if (inner.top < outer.top + margin || inner.bottom > outer.top + box.clientHeight) {
    box.scrollTop += inner.top - outer.top - margin - Math.max(0, box.clientHeight - margin - inner.height) / 3;
  }
}

/**
 * Gives a canvas the size at which it is shown, clears it, and returns a pen that counts in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function freshPen(canvas, width, height) {
  fitCanvas(canvas, width, height);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = "11px system-ui, sans-serif";
  return pen;
}

/**
 * Gives a canvas a pixel for each pixel of the screen.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function fitCanvas(canvas, width, height) {
  const [across, down] = [width, height].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
  if (canvas.width !== across) canvas.width = across;
  if (canvas.height !== down) canvas.height = down;
}

/**
 * Returns where a pointer is, from the top left corner of an element.
 * @param {Element} element
 * @param {MouseEvent} event
 */
export function pointerIn(element, event) {
  const box = element.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

/**
 * Lets an element handle some keys by itself.
 * @param {HTMLElement} element
 * @param {Record<string, (event: KeyboardEvent) => void>} handlers
 */
export function onKeys(element, handlers) {
  element.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(handlers, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    handlers[event.key](event);
  });
}
