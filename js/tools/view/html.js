'use strict';

// Puts the page together: its markup, style and code, then the recording as inert blocks.

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const zlib = require('node:zlib');

const PAGE_DIR = path.join(__dirname, 'page');
const SHARED_MODULE = '../../../reader/wording';
const COMPRESSION_LEVEL = 3;

/** @param {string} name */
const readPageFile = (name) => fs.readFileSync(path.join(PAGE_DIR, name), 'utf8');

/** The page's CommonJS modules as one script. */
function bundle() {
  const names = fs.readdirSync(PAGE_DIR).filter((name) => name.endsWith('.js'));
  const wrapped = [...names.map((name) => `./${path.basename(name, '.js')}`), SHARED_MODULE].map(
    (name) => `'${name}'(module) {\n${readPageFile(`${name}.js`)}},\n`,
  );
  return `{
const modules = {
${wrapped.join('')}};
const loaded = {};
const require = (name) => {
  if (!loaded[name]) modules[name]((loaded[name] = {}));
  return loaded[name].exports;
};
addEventListener('DOMContentLoaded', () => require('./main'));
}`;
}

/** @param {string} source */
function hashOf(source) {
  // A browser hashes the text after it has made every line end a line feed.
  return `'sha256-${createHash('sha256').update(source.replace(/\r\n?/g, '\n')).digest('base64')}'`;
}

/** Everything but the data. No recorded text is in it. */
function pageStart() {
  const style = readPageFile('style.css');
  const script = bundle();
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>hitrace</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<script>${script}</script>
${readPageFile('body.html')}`;
}

/**
 * Recorded text reaches the page only in these. Being base64, it can close no element.
 *
 * @param {'rows' | 'texts' | 'summary'} kind
 * @param {Buffer | string} content
 */
function dataBlock(kind, content) {
  if (content.length === 0) return '';
  const packed = zlib.gzipSync(content, { level: COMPRESSION_LEVEL }).toString('base64');
  return `<script type="application/gzip" class="${kind}">${packed}</script>\n`;
}

module.exports = { pageStart, dataBlock };
