'use strict';

// What was said about a slice, in each export.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const protobuf = require('protobufjs');
const { exported, jsonSlices } = require('../../support/exported');
const {
  fixture,
  hitrace,
  recordedScript,
  scratchPath,
  succeeds,
} = require('../../support/programs');

const Trace = protobuf.loadSync(fixture('perfetto/trace.proto')).lookupType('Trace');

function annotate() {
  const { hiTraceMeter } = require('hitrace');
  const context = { traceId: 'ab'.repeat(16), spanId: 'cd'.repeat(8) };
  const span = require('@opentelemetry/api').trace.getTracer('test').startSpan('span');
  span.setAttribute('list', [1.5, 2]).addLink({ context, attributes: { why: 'batch' } });
  const slice = hiTraceMeter.startSlice('begun', { real: 0.5, yes: true, tenant: 'first' });
  slice.setName('held').setAttribute('tenant', 'a|b').addEvent('retry', { attempt: 2 });
  for (let count = 0; count < 129; count++) span.addEvent('tick');
  slice.fail(Object.assign(new Error('boom'), { stack: 'the stack' })).end();
}

function valueOf({ text, integer, real, flag, entries, elements }) {
  if (entries !== undefined)
    return Object.fromEntries(entries.map((one) => [one.name, valueOf(one)]));
  return elements?.map(valueOf) ?? text ?? integer ?? real ?? flag;
}

async function perfettoSlices(dir) {
  const file = scratchPath('.pftrace');
  await succeeds(hitrace(['export', dir, '-o', file]));
  const { packets } = Trace.toObject(Trace.decode(fs.readFileSync(file)), { longs: Number });
  const events = packets.flatMap(({ event }) => event ?? []);
  // A begin has the name, and the end on its track the notes.
  const nameOn = (track) => events.find((event) => event.track === track).name;
  return events
    .filter(({ notes }) => notes !== undefined)
    .map(({ track, notes }) => ({ name: nameOn(track), ...valueOf({ entries: notes }) }));
}

test('each export has the annotations, of a slice that never ended too', async () => {
  const { dir } = await recordedScript(annotate, { nodeArgs: ['--require', 'hitrace/otel'] });
  for (const slices of [await jsonSlices(dir), await perfettoSlices(dir)]) {
    const [held, span] = ['held', 'span'].map((name) => slices.find((one) => one.name === name));
    assert.deepEqual(held.attributes, { real: 0.5, yes: true, tenant: 'a|b' });
    assert.deepEqual([held.error, held.stack], ['Error: boom', 'the stack']);
    const [{ offsetNs, ...event }] = held.events;
    assert.deepEqual([offsetNs > 0, event], [true, { name: 'retry', attributes: { attempt: 2 } }]);
    assert.deepEqual([span.attributes, span.outcome], [{ list: [1.5, 2] }, 'unfinished']);
    assert.deepEqual([span.events.length, span.dropped], [128, { events: 1 }]);
    const link = {
      traceId: 'ab'.repeat(16),
      sliceId: 'cd'.repeat(8),
      attributes: { why: 'batch' },
    };
    assert.deepEqual(span.links, [link]);
  }
  const text = await exported('text', dir);
  const [, task] = /H:begun\|(\d+)\|M62\|\|real=0.5,yes=true,tenant=first$/m.exec(text);
  const { name, attributes, stack } = JSON.parse(text.split(`# task ${task}: `)[1].split('\n')[0]);
  assert.deepEqual([name, attributes.tenant, stack], ['held', 'a|b', 'the stack']);
});
