'use strict';

// Controls whose state is in the address.

const { button, element, having, onKey } = require('./dom');
const { grouped } = require('./wording');

/** @typedef {import('./address').Address} Address */

const PANEL = { least: 200, usual: 340, step: 40 };

/**
 * A row of buttons of which one is pressed. The first is the default.
 *
 * @param {Address} address
 * @param {string} key
 * @param {[value: string, label: string, count?: number][]} options
 * @param {string} list The id of the list that starts again from its top.
 */
function choices(address, key, options, list) {
  const pressed = options.find(([value]) => value === address.place[key]) ?? options[0];
  const buttons = options.map((option, index) => {
    const [value, label, count] = option;
    const changes = { [key]: index > 0 ? value : '', [`${list}-top`]: '', [`${list}-at`]: '' };
    const number = count !== undefined && element(count > 0 ? 'b.some' : 'b', grouped(count));
    const made = button('', () => address.change(changes), `${label} `, number);
    return having(made, { value, 'aria-pressed': option === pressed });
  });
  return having(element(`div#${key}.choices`, ...buttons), { role: 'group' });
}

/**
 * @param {Address} address
 * @param {HTMLElement} main
 * @param {HTMLElement} panel Goes on the right, behind a divider that can be dragged.
 */
function withPanel(address, main, panel) {
  const divider = having(element('div#divider'), {
    role: 'separator',
    tabindex: 0,
    'aria-orientation': 'vertical',
    'aria-label': 'Width of the details',
  });
  let width = 0;
  /** @param {number} wanted */
  const resize = (wanted) => {
    width = Math.round(Math.max(PANEL.least, Math.min(wanted, innerWidth - PANEL.least)));
    panel.style.setProperty('--width', `${width}px`);
    having(divider, { 'aria-valuenow': width, 'aria-valuemax': innerWidth });
    return { panel: width };
  };
  resize(address.number('panel', PANEL.usual));
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) address.note(resize(innerWidth - clientX));
  };
  onKey(divider, (key) => {
    const step = { ArrowLeft: PANEL.step, ArrowRight: -PANEL.step }[key];
    if (step) address.note(resize(width + step));
    return step !== undefined;
  });
  return element('div.split', main, divider, panel);
}

module.exports = { choices, withPanel };
