'use strict';

// One chain's rows as a tree, and its critical path. Nothing recurses, as a chain can be deep.

/**
 * @typedef {import('./read').Place & { type: 'slice' | 'log' | 'appEvent', name: string,
 *   order: number, start: number, end: number, processIndex: number, service: string, host: string,
 *   chainName?: string, args: Record<string, any> }} Row From native/reader/report/waterfall_format.c.
 *
 * @typedef {object} Links
 * @property {Node[]} children In order of their starts.
 * @property {number} depth
 * @property {boolean} isLast Among its siblings.
 * @property {number} reach When the last slice under it ends, which can be after its own end.
 * @property {boolean} isCritical
 * @property {[number, number][]} held When the critical path was in this slice and no child.
 * @property {number} delay How long the path was in no slice before this one began.
 *
 * @typedef {Row & Links} Node
 */

const isSlice = (/** @type {Row} */ { type }) => type === 'slice';

/**
 * A row whose parent is missing is a root.
 *
 * @param {Row[]} rows
 * @returns {Node[]} Each followed by those under it.
 */
function arrange(rows) {
  const links = { depth: 0, isLast: false, isCritical: false, delay: 0 };
  /** @type {Node[]} */
  const nodes = rows
    .map((row) => ({ ...row, ...links, children: [], held: [], reach: row.end }))
    .sort((a, b) => a.start - b.start || a.order - b.order);
  const slices = new Map(nodes.filter(isSlice).map((node) => [node.args.sliceId, node]));
  const roots = nodes.filter((node) => !slices.get(node.args.parentSliceId)?.children.push(node));

  /** @type {Set<Node>} */
  const arranged = new Set();
  // Only the cycles of a damaged file leave anything after the roots.
  for (const root of [...roots, ...nodes]) {
    const stack = arranged.has(root) ? [] : [root];
    for (let node; (node = stack.pop()); ) {
      arranged.add(node);
      node.children = node.children.filter((child) => !arranged.has(child));
      for (const child of [...node.children].reverse()) {
        child.depth = node.depth + 1;
        child.isLast = child === node.children.at(-1);
        stack.push(child);
      }
    }
  }
  for (const node of [...arranged].reverse()) {
    for (const { reach } of node.children.filter(isSlice)) node.reach = Math.max(node.reach, reach);
  }
  return [...arranged];
}

/**
 * Walks back from the chain's end, always into the child that finished last.
 *
 * @param {Node[]} nodes From `arrange`.
 */
function markCriticalPath(nodes) {
  const roots = nodes.filter(({ depth }) => depth === 0);
  /** @type {{ parent?: Node, children: Node[], from: number, until: number }[]} */
  const stack = [{ children: roots, from: roots[0].start, until: Infinity }];
  for (let step; (step = stack.pop()); ) {
    const { parent, children, from } = step;
    let cursor = step.until;
    /** @type {Node | undefined} The child that begins at the cursor. */
    let later;
    const retreatTo = (/** @type {number} */ time) => {
      const ownEnd = Math.max(time, Math.min(cursor, parent?.end ?? 0));
      if (ownEnd > time) parent?.held.push([time, ownEnd]);
      if (later) later.delay += Math.max(0, cursor - ownEnd);
    };
    for (const child of children.filter(isSlice).sort((a, b) => b.reach - a.reach)) {
      const [start, until] = [Math.max(from, child.start), Math.min(cursor, child.reach)];
      // One that mostly ran beside a later child was not what that child waited for.
      if (until <= start || until - start < child.reach - until) continue;
      retreatTo(until);
      child.isCritical = true;
      stack.push({ parent: child, children: child.children, from: start, until });
      [cursor, later] = [start, child];
    }
    retreatTo(from);
  }
}

module.exports = { arrange, isSlice, markCriticalPath };
