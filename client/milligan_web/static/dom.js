/** Small helpers for the page. Strings only ever become text nodes, never markup. */

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id @param {new () => T} [type]
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`The page lacks #${id}.`);
  return /** @type {T} */ (element);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {string} [className] @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes
 * @param {Node[]} children */
export function makeSvg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** Writes only a change, so that a screen reader is not told twice.
 * @param {Element | string} target @param {string} text */
export function setText(target, text) {
  const element = typeof target === "string" ? byId(target) : target;
  if (element.textContent !== text) element.textContent = text;
}

/** Show or hide elements by id. @param {Record<string, unknown>} conditions */
export function showIf(conditions) {
  for (const [id, condition] of Object.entries(conditions)) byId(id).hidden = !condition;
}

/** @param {(Node | string)[]} cells */
export function tableRow(cells, { mine = false } = {}) {
  return make("tr", mine ? "mine" : "", ...cells.map((cell) => make("td", "", cell)));
}

/**
 * Keep one child of `list` for each item, so that focus and clicks survive an update.
 * @template {{id: string}} T
 * @param {HTMLElement} list @param {T[]} items @param {string} templateId
 * @param {(part: (name: string) => HTMLElement, item: T, row: HTMLElement) => void} fill
 */
export function syncList(list, items, templateId, fill) {
  const template = byId(templateId, HTMLTemplateElement).content.children[0];
  const spare = new Map([...list.children].map((row) => [row.getAttribute("data-id"), row]));
  for (const [index, item] of items.entries()) {
    const row = /** @type {HTMLElement} */ (spare.get(item.id) ?? template.cloneNode(true));
    spare.delete(item.id);
    row.dataset.id = item.id;
    fill((name) => /** @type {HTMLElement} */ (row.querySelector(`.${name}`)), item, row);
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  }
  for (const row of spare.values()) row.remove();
}

/** Run `tick` a few times a second while an element is on show.
 * @param {string} id @param {() => void} tick */
export function whileShown(id, tick) {
  const element = byId(id);
  setInterval(() => element.closest("[hidden]") || tick(), 250);
}

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export const motionAllowed = () => !reducedMotion.matches;
