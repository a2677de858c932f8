'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { it } = require('node:test');
const { node, recorded, root, scratchPath, script, succeeds } = require('../../support/programs');

const read = (page) => fs.readFileSync(path.join(root, page), 'utf8');
const examplesOf = (page) => [...read(page).matchAll(/^```js\n([^]*?)^```/gm)].map((m) => m[1]);
const sorted = (lines) => lines.toSorted();

// A comment at the end of an example's line is a line that it prints.
for (const page of ['docs/guide.md', 'docs/reference/api.md']) {
  for (const [index, example] of examplesOf(page).entries()) {
    it(`${page}: example ${index + 1} prints what it says`, async () => {
      const cwd = scratchPath();
      fs.mkdirSync(cwd);
      const { stdout, stderr } = await succeeds(node([script(example)], { cwd }));
      assert.deepEqual(
        sorted(stdout.trimEnd().split('\n')),
        sorted(example.match(/(?<=; \/\/ ).*/g)),
      );
      assert.equal(stderr, '');
    });
  }
}

it('the README’s example records its slices and its log line in one chain', async () => {
  const { events } = await recorded(process.execPath, [script(examplesOf('README.md')[0])]);
  const names = events.map(({ name }) => name);
  assert.deepEqual(names, ['checkout', 'load cart', 'load cart', 'shop', 'checkout']);
  assert.ok(events.every(({ chainId }) => chainId !== 0n && chainId === events[0].chainId));
});

it('every link in the manual leads to a file, and to a heading there', () => {
  const pages = fs
    .readdirSync(path.join(root, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'));
  const anchorsOf = (page) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = [];
  for (const page of ['README.md', ...pages.map((name) => `docs/${name}`)]) {
    const prose = read(page).replace(/^```[^]*?^```|`[^`\n]*`/gm, '');
    for (const [link, file, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file === '' ? page : path.join(path.dirname(page), file);
      const exists = fs.existsSync(path.join(root, target));
      if (!exists || (anchor && !anchorsOf(target).includes(anchor))) broken.push(page + link);
    }
  }
  assert.deepEqual(broken, []);
});

it('the index leads to every page of the manual', () => {
  const index = read('docs/README.md');
  const missing = fs
    .readdirSync(path.join(root, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md') && name !== 'README.md')
    .filter((name) => !index.includes(`](${name})`));
  assert.deepEqual(missing, []);
});
