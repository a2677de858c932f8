'use strict';

// Fails on an import that points to a higher layer, and on a cycle among C modules or JS files.
// Usage: node test/layers.js [ROOT]

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { preProcessFile } = require('typescript');
const { root: PROJECT } = require('./setup/shell');

const under = (parent, names) => names.split(' ').map((name) => `${parent}/${name}`);

const SHARED = ['native/include', 'native/common'];
const CORE = under(
  'native/core',
  'os base id ring record capture event log trace query watch app_event napi js',
);
const READER = under('native/reader', 'base model stream analysis export report view send');

/** In each stack, a folder imports only from itself and from those before it. */
const STACKS = [
  [...SHARED, ...CORE, 'native/core', 'native/addon/core'],
  [...SHARED, ...READER, 'native/cli', 'native/addon/reader'],
  [...under('js', 'support install core context api integrations reader tools cli'), 'js'],
];

/** These hold only their own files. A new folder in one of them must be given a place above. */
const PARENTS = ['js', 'native/core'];

function layerOf(file) {
  const holds = (layer) =>
    PARENTS.includes(layer) ? path.dirname(file) === layer : file.startsWith(`${layer}/`);
  return STACKS.flat().find(holds);
}

/** The source files that `file` imports. */
function importsOf(root, file, sources) {
  const text = fs.readFileSync(path.join(root, file), 'utf8');
  if (file.startsWith('native/')) {
    return [...text.matchAll(/^\s*#\s*include\s*(["<])(.+?)[">]/gm)].flatMap(([, quote, name]) => {
      const dirs = [...(quote === '"' ? [path.dirname(file)] : []), 'native', 'native/include'];
      return dirs.map((dir) => path.join(dir, name)).find((place) => sources.has(place)) ?? [];
    });
  }
  return preProcessFile(text, true, true)
    .importedFiles.flatMap(({ fileName }) => {
      if (fileName.startsWith('.')) return path.join(path.dirname(file), fileName);
      if (!/^hitrace(\/|$)/.test(fileName)) return [];
      return path.relative(PROJECT, require.resolve(fileName));
    })
    .flatMap((name) => [name, `${name}.js`, `${name}/index.js`])
    .filter((name) => sources.has(name));
}

function mayImport(from, to) {
  return STACKS.some((stack) => stack.includes(to) && stack.indexOf(to) <= stack.indexOf(from));
}

/** A C file and its header are one module. */
const moduleOf = (file) => file.replace(/\.(c|cc|h)$/, '');

function findCycles(edges) {
  const input = edges.map((edge) => `${edge.map(moduleOf).join(' ')}\n`).join('');
  const { status, stderr, error } = spawnSync('tsort', { input, encoding: 'utf8' });
  if (error) throw error;
  return status === 0 ? [] : [`these import each other in a cycle:\n${stderr.trimEnd()}`];
}

function findFaults(root) {
  const sources = new Set(
    ['js', 'native']
      .flatMap((dir) =>
        fs.readdirSync(path.join(root, dir), { recursive: true }).map((name) => `${dir}/${name}`),
      )
      .filter((file) => /\.(c|cc|h|hpp|js|mjs)$/.test(file)),
  );
  const edges = [...sources].flatMap((file) =>
    importsOf(root, file, sources).map((imported) => [file, imported]),
  );
  return [
    ...[...sources].filter((file) => !layerOf(file)).map((file) => `${file} is in no layer`),
    ...edges
      .filter((edge) => edge.every(layerOf) && !mayImport(...edge.map(layerOf)))
      .map(([file, imported]) => `${file} imports ${imported}, which is not below it`),
    ...findCycles(edges),
  ];
}

const faults = findFaults(process.argv[2] ?? PROJECT);
for (const fault of faults) console.error(`layers: ${fault}`);
if (faults.length > 0) process.exitCode = 1;
