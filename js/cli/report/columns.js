'use strict';

// Measures, cuts and wraps printable text by the columns that it takes in a terminal.

const ASCII = /^[ -~]*$/;

/** @type {{ ruler: import('node:readline').Interface, segmenter: Intl.Segmenter } | undefined} */
let tools;

/**
 * @param {string} text
 * @returns {Generator<[string, number]>} What a reader sees as one character, and its width.
 */
function* charactersOf(text) {
  if (ASCII.test(text)) {
    for (const character of text) yield [character, 1];
    return;
  }
  // A prompt's cursor is the one public way to Node's table of character widths.
  tools ??= {
    ruler: require('node:readline').createInterface(new (require('node:stream').PassThrough)()),
    segmenter: new Intl.Segmenter(),
  };
  for (const { segment } of tools.segmenter.segment(text)) {
    tools.ruler.setPrompt(segment);
    const isEmoji = segment.includes('\ufe0f');
    yield [segment, isEmoji ? 2 : Math.min(2, tools.ruler.getCursorPos().cols)];
  }
}

/** @param {string} text */
function widthOf(text) {
  if (ASCII.test(text)) return text.length;
  let width = 0;
  for (const [, columns] of charactersOf(text)) width += columns;
  return width;
}

/**
 * @param {string} text
 * @param {number} width
 * @returns {string} Its longest start that fits.
 */
function startOf(text, width) {
  let start = '';
  for (const [character, columns] of charactersOf(text)) {
    if ((width -= columns) < 0) break;
    start += character;
  }
  return start;
}

/**
 * Cuts out the middle, since similar names often differ at the end.
 *
 * @param {string} text
 * @param {number} width
 */
function shorten(text, width) {
  const characters = [...charactersOf(text)];
  let end = '';
  for (let room = (width - 1) * 0.4, last; (last = characters.pop()) && (room -= last[1]) >= 0; ) {
    end = last[0] + end;
  }
  return `${startOf(text, width - 1 - widthOf(end))}…${end}`;
}

/**
 * Cuts or pads to exactly `width`.
 *
 * @param {string} text
 * @param {number} width
 * @param {boolean} [alignRight]
 */
function fit(text, width, alignRight = false) {
  const shown = widthOf(text) > width ? shorten(text, width) : text;
  const padding = ' '.repeat(Math.max(0, width - widthOf(shown)));
  return alignRight ? padding + shown : shown + padding;
}

/**
 * @param {string} text
 * @param {number} width At least 2.
 * @returns {string[]} Lines, broken at a space where there is one in their second half.
 */
function wrap(text, width) {
  const lines = [];
  for (let line; (line = startOf(text, width)) !== text; ) {
    const space = text.lastIndexOf(' ', line.length);
    const atSpace = space > line.length / 2;
    lines.push(atSpace ? line.slice(0, space) : line);
    text = text.slice(atSpace ? space + 1 : line.length);
  }
  return [...lines, text];
}

module.exports = { fit, widthOf, wrap };
