'use strict';

// What a reader makes of a recording, as JSON. As a program, it stores that beside the recording.

const fs = require('node:fs');
const path = require('node:path');
const { readRecording } = require('../..');

function plain(key, value) {
  if (key === 'file') return path.basename(value);
  return typeof value === 'bigint' ? `${value}n` : value;
}

function contentOf(dir) {
  const recording = readRecording(dir);
  const events = [...recording];
  const { processes, losses, problems } = recording;
  return JSON.parse(JSON.stringify({ processes, losses, problems, events }, plain));
}

if (require.main === module) {
  const dir = path.resolve(process.argv[2]);
  const { events, ...rest } = contentOf(dir);
  const lines = [rest, ...events].map((item) => `${JSON.stringify(item)}\n`);
  fs.writeFileSync(`${dir}.jsonl`, lines.join(''));
}

module.exports = { contentOf };
