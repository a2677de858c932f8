'use strict';

// The samples of the recording, a route, a request or a search, as a flame graph that hangs down.

const { bar, element, having, onKey, showTooltip } = require('../base/dom');
const { counted, printable, share } = require('../base/wording');
const { addressedChain } = require('./request');
const { addressedRoute, routeName } = require('./route');

/**
 * @typedef {import('../data/recording').Recording} Recording
 *
 * @typedef {object} Frame All calls of one function from one caller.
 * @property {number} stack The first of them, which is how the address names it.
 * @property {number} count Of samples.
 * @property {Frame} [caller]
 * @property {Map<string, Frame>} callees
 * @property {HTMLElement} [box]
 */

const NAMELESS = '(anonymous)';
const ROW_PX = 21;
/** Of the width. Narrower frames show when one of their callers is opened. */
const LEAST_SHARE = 0.002;
const LEAST_NAMED_SHARE = 0.02;

/**
 * @param {Recording} recording
 * @param {(chain: number) => boolean} isWanted
 * @returns {Frame[]} By stack. The first is the root.
 */
function addUp({ stacks, samples, texts }, isWanted) {
  const counts = new Int32Array(stacks.parent.length);
  samples.stack.forEach(
    (stack, i) => isWanted(samples.chain[i]) && (counts[stack] += samples.count[i]),
  );
  for (let stack = counts.length - 1; stack > 0; stack--)
    counts[stacks.parent[stack]] += counts[stack];
  /** @type {Frame[]} */
  const frames = [{ stack: 0, count: counts[0], callees: new Map() }];
  for (let stack = 1; stack < counts.length; stack++) {
    if (counts[stack] === 0) continue;
    const caller = frames[stacks.parent[stack]];
    // Only their lines tell apart the nameless functions of one file, such as its handlers.
    const line = texts.raw[stacks.name[stack]] === NAMELESS ? stacks.line[stack] : 0;
    const key = `${stacks.name[stack]} ${stacks.file[stack]} ${line}`;
    frames[stack] = caller.callees.get(key) ?? { stack, count: 0, caller, callees: new Map() };
    frames[stack].count += counts[stack];
    caller.callees.set(key, frames[stack]);
  }
  return frames;
}

/** @param {Frame} frame */
const calleesOf = (frame) => [...frame.callees.values()].sort((a, b) => b.count - a.count);

/**
 * @param {import('../app').App} app
 * @param {HTMLElement} main
 * @returns {[title: string, isWanted: (chain: number) => boolean] | undefined}
 */
function scopeOf(app, main) {
  const { chains } = app.recording;
  const { chain: id, q } = app.address.place;
  const route = addressedRoute(app);
  if (route) return [routeName(route), (chain) => chains.route[chain] === route.number];
  if (q) {
    const found = new Set(app.search.find(q).chains);
    return [`Requests that match "${printable(q)}"`, (chain) => found.has(chain)];
  }
  if (!id) return ['The whole recording', () => true];
  const one = addressedChain(app, main);
  return one < 0
    ? undefined
    : [`${chains.titleOf(one)} ${chains.idOf(one)}`, (chain) => chain === one];
}

/**
 * @param {Recording} recording
 * @param {Frame} opened It gets the whole width, under its callers.
 * @returns {Frame[][]} The rows of those that now have a box.
 */
function layOut({ stacks, texts }, opened) {
  /** @type {Frame[][]} */
  const levels = [];
  /** @type {[frame: Frame, depth: number, before: number][]} */
  const queue = [];
  for (let at = opened.caller; at; at = at.caller) queue.unshift([at, 0, -1]);
  queue.push([opened, 0, 0]);
  queue.forEach((item, depth) => (item[1] = depth));
  for (const [frame, depth, before] of queue) {
    const file = texts.raw[stacks.file[frame.stack]];
    const isOwn = stacks.isOwn[frame.stack] === 1;
    const width = Math.min(1, frame.count / opened.count);
    frame.box = bar(isOwn ? 'p.frame.own' : 'p.frame', Math.max(0, before) / opened.count, width);
    const name = frame.caller ? texts.shown(stacks.name[frame.stack]) : 'all';
    const place = `${printable(file.replace(/.*\//, ''))}:${stacks.line[frame.stack]}`;
    if (width >= LEAST_NAMED_SHARE) frame.box.append(name === NAMELESS && file ? place : name);
    frame.box.style.top = `${depth * ROW_PX}px`;
    (levels[depth] ??= []).push(frame);
    let left = before;
    for (const callee of before < 0 ? [] : calleesOf(frame)) {
      if (callee.count >= opened.count * LEAST_SHARE) queue.push([callee, depth + 1, left]);
      left += callee.count;
    }
  }
  return levels;
}

/** @type {import('../app').View} */
function showFlameGraph(app, main) {
  const { address, recording } = app;
  const [title, isWanted] = scopeOf(app, main) ?? [];
  if (!isWanted) return 'No such request';
  const frames = addUp(recording, isWanted);
  const total = frames[0].count;
  const hint = element(
    'span.muted.hint',
    "A click or Enter opens a function. The app's own are in colour",
  );
  main.append(
    element(
      'div.toolbar',
      element('h2.cut', title),
      element('span#samples', counted(total, 'sample')),
      total > 0 && hint,
    ),
  );
  if (total === 0) {
    const none = 'This recording has no samples. Take them with hitrace record --profile.';
    const isProfiled = recording.samples.count.length > 0;
    main.append(element('p.empty', isProfiled ? 'No sample was taken while this ran.' : none));
    return 'Flame graph';
  }

  const opened = frames[address.index('open', frames.length)] ?? frames[0];
  const levels = layOut(recording, opened);
  const sheet = element('div.sheet');
  sheet.style.height = `${levels.length * ROW_PX}px`;
  const graph = having(element('div#flame.scrolls.first-stop', sheet), { tabindex: 0 });
  const readout = having(element('p#frame.cut'), { role: 'status' });
  /** @param {Frame} frame */
  const describe = ({ stack, count, callees }) => {
    const own = [...callees.values()].reduce((rest, callee) => rest - callee.count, count);
    const amounts = ` ${counted(count, 'sample')}, ${share(count, total)};`;
    return [
      element('b', recording.framesOf(stack)[0] ?? 'all'),
      `${amounts} ${share(own, total)} in itself`,
    ];
  };
  let current = opened;
  /** @param {Frame} frame */
  const choose = (frame) => {
    current.box?.classList.remove('current');
    (current = frame).box?.classList.add('current');
    readout.replaceChildren(...describe(frame));
  };
  for (const frame of levels.flat()) {
    const box = /** @type {HTMLElement} */ (frame.box);
    box.onclick = () => address.change({ open: frame.stack || '', at: '', top: '' });
    box.onpointermove = (event) => showTooltip(event, describe(frame));
    box.onpointerleave = (event) => showTooltip(event);
    sheet.append(box);
  }
  onKey(graph, (key) => {
    const level = levels.find((some) => some.includes(current)) ?? [];
    /** @type {Record<string, Frame | undefined>} */
    const neighbours = {
      ArrowUp: current.caller,
      ArrowDown: calleesOf(current).find(({ box }) => box),
      ArrowLeft: level[level.indexOf(current) - 1],
      ArrowRight: level[level.indexOf(current) + 1],
    };
    if (key === 'Enter') current.box?.click();
    if (!(key in neighbours)) return key === 'Enter';
    choose(neighbours[key] ?? current);
    current.box?.scrollIntoView({ block: 'nearest' });
    address.note({ at: current.stack });
    return true;
  });
  const chosen = frames[address.index('at', frames.length)];
  choose(chosen?.box ? chosen : opened);
  main.append(graph, readout);
  address.keepScroll(graph, 'top');
  return 'Flame graph';
}

module.exports = { showFlameGraph };
