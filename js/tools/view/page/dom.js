'use strict';

const BATCH = 100;
const LOOKAHEAD_PX = 600;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Strings become text nodes, so nothing recorded is ever parsed as markup.
 *
 * @param {string} tagAndClasses Such as "span.cut.muted".
 * @param {...(Node | string)} children
 */
function element(tagAndClasses, ...children) {
  const [tag, ...classes] = tagAndClasses.split('.');
  const made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  made.append(...children);
  return made;
}

/**
 * @param {string} classes
 * @param {() => void} onClick
 * @param {...(Node | string)} children
 */
function button(classes, onClick, ...children) {
  const made = element(`button.${classes}`, ...children);
  made.onclick = onClick;
  return made;
}

/**
 * A row of buttons of which one is pressed, each with a count.
 *
 * @param {string} id
 * @param {Record<string, number>} counts By the value of each button.
 * @param {string} pressed
 * @param {(value: string) => void} onPress
 */
function showChoices(id, counts, pressed, onPress) {
  for (const choice of byId(id).querySelectorAll('button')) {
    const count = counts[choice.value];
    choice.setAttribute('aria-pressed', String(choice.value === pressed));
    choice.children[0].textContent = count.toLocaleString('en-US');
    choice.children[0].classList.toggle('some', count > 0);
    choice.onclick = () => onPress(choice.value);
  }
}

/**
 * Fills a list a batch at a time, as it is scrolled.
 *
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} render
 * @param {string} emptyText
 */
function fillList(list, items, render, emptyText) {
  let shown = 0;
  const showMore = () => list.append(...items.slice(shown, (shown += BATCH)).map(render));
  list.replaceChildren(...(items.length === 0 ? [element('p.empty', emptyText)] : []));
  showMore();
  list.scrollTop = 0;
  list.onscroll = () => {
    if (list.scrollHeight - list.scrollTop - list.clientHeight < LOOKAHEAD_PX) showMore();
  };
  list.onkeydown = ({ key, target }) => {
    const { nextElementSibling, previousElementSibling } = /** @type {HTMLElement} */ (target);
    const neighbour = { ArrowDown: nextElementSibling, ArrowUp: previousElementSibling }[key];
    if (neighbour instanceof HTMLElement) neighbour.focus();
    return neighbour === undefined;
  };
}

/**
 * @param {HTMLElement} list
 * @param {string} key The `data-key` of the item to mark.
 */
function markCurrent(list, key) {
  for (const item of list.querySelectorAll('button')) {
    item.setAttribute('aria-current', String(item.dataset.key === key));
  }
}

module.exports = { button, byId, element, fillList, markCurrent, showChoices };
