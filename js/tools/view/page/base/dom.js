'use strict';

/** @typedef {Node | string | false | undefined} Child What is false or missing is left out. */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Strings become text nodes, so nothing recorded is ever parsed as markup.
 *
 * @param {string} selector Such as "span.cut.muted" or "section#details".
 * @param {...Child} children
 */
function element(selector, ...children) {
  const [head, ...classes] = selector.split('.');
  const [tag, id] = head.split('#');
  const made = document.createElement(tag);
  if (id) made.id = id;
  if (classes.length > 0) made.className = classes.join(' ').trim();
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @template {HTMLElement} T
 * @param {T} target
 * @param {Record<string, string | number | boolean>} attributes
 */
function having(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, String(value));
  return target;
}

/**
 * @param {string} selector After "button".
 * @param {() => void} onClick
 * @param {...Child} children
 */
function button(selector, onClick, ...children) {
  const made = element(`button${selector}`, ...children);
  made.onclick = onClick;
  return made;
}

/**
 * Places an element along its parent's width.
 *
 * @param {string} selector
 * @param {number} left From 0 to 1.
 * @param {number} width
 */
function bar(selector, left, width) {
  const made = element(selector);
  made.style.left = `${100 * left}%`;
  made.style.width = `${100 * width}%`;
  return made;
}

/**
 * @param {string} selector After "table".
 * @param {Child[]} headings
 * @param {Child[][]} rows
 */
function table(selector, headings, rows) {
  const head = element('tr', ...headings.map((heading) => element('th', heading)));
  const body = rows.map((cells) => element('tr', ...cells.map((cell) => element('td', cell))));
  return element(`table${selector}`, element('thead', head), element('tbody', ...body));
}

/**
 * @param {string} selector After "section".
 * @param {string} title
 * @param {Child} note Beside the title.
 * @param {...Child} children
 */
function section(selector, title, note, ...children) {
  const heading = element('div.heading', element('h3', title), element('span.muted', note));
  return element(`section${selector}`, heading, ...children);
}

/**
 * Calls `act` with the name of a key that it may take, which it does by returning true.
 *
 * @param {HTMLElement} target
 * @param {(key: string, event: KeyboardEvent) => boolean} act
 */
function onKey(target, act) {
  target.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (act(event.key, event)) event.preventDefault();
  });
}

/**
 * @param {MouseEvent} event
 * @param {Child[]} [content] Without it, the tooltip goes.
 */
function showTooltip({ clientX, clientY }, content) {
  const tooltip = byId('tooltip');
  tooltip.hidden = content === undefined;
  if (content === undefined) return;
  tooltip.replaceChildren(element('div', ...content));
  const x = Math.max(0, Math.min(clientX + 12, innerWidth - tooltip.offsetWidth - 8));
  const y = Math.min(clientY + 16, innerHeight - tooltip.offsetHeight - 4);
  tooltip.style.transform = `translate(${x}px, ${y}px)`;
}

module.exports = { bar, button, byId, element, having, onKey, section, showTooltip, table };
