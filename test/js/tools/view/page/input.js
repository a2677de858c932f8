'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { asyncBegin, begin, end, writeRecording } = require('../../../../support/handmade');
const { fixture, hitrace, scratchPath, script } = require('../../../../support/programs');
const { pageOf, pageOfRecording } = require('../../../../support/view-page');

const NAMES = new Map([
  ['quote " \' backslash \\ bar |', 'quote " \' backslash \\ bar |'],
  ['nul \0 newline \n escape \x1b[31m', 'nul \\x00 newline \\n escape \\x1b[31m'],
  ['</script><script>alert(1)</script><!--', '</script><script>alert(1)</script><!--'],
  ['<img src=x onerror=alert(1)> &amp; #a=b', '<img src=x onerror=alert(1)> &amp; #a=b'],
  ['lone \ud800 override \u202e', 'lone \ufffd override \\u202e'],
  ['__proto__', '__proto__'],
]);

module.exports = (shared) => {
  function copyOf({ file }, change) {
    const copy = scratchPath('.html');
    fs.writeFileSync(copy, change(fs.readFileSync(file, 'utf8')));
    return { file: copy };
  }

  test('any name, attribute or log line stays text', async () => {
    const { tab } = shared;
    const program = script(`
      const { hiTraceChain, hiTraceMeter, hilog } = require('hitrace');
      for (const name of ${JSON.stringify([...NAMES.keys()])}) {
        hiTraceChain.run(name, () => hiTraceMeter.activeSlice().setAttribute(name, 'value'));
      }
      hiTraceChain.run('invalid @@', () => {});
      hiTraceMeter.traceByValue('nan', NaN);
      hiTraceMeter.traceByValue('huge', 2n ** 63n - 1n);
      hilog.error(1, '<b>', '</script><b>%{public}s', 'log');
    `);
    const { dir } = await pageOf([program], { OTEL_SERVICE_NAME: '</title><i>"' });
    const recording = path.join(dir, fs.readdirSync(dir)[0]);
    const bytes = fs.readFileSync(recording, 'latin1').replace('invalid @@', 'invalid \xff\xc0');
    fs.writeFileSync(recording, bytes, 'latin1');
    const made = await pageOfRecording(dir);

    await tab.show(made);
    const shown = [...NAMES.values(), 'invalid \ufffd\ufffd'];
    assert.deepEqual((await tab.texts('#routes .name')).sort(), shown.sort());
    for (const name of NAMES.values()) {
      await tab.page.fill('#search', name);
      await tab.press('Enter');
      assert.deepEqual(await tab.texts('#request .name, #details h3 + dl dt'), [name, name]);
      await tab.click('.actions a', 'Route');
      assert.equal(await tab.text('.toolbar h2'), name);
    }
    await tab.show(made, 'view=logs');
    assert.deepEqual(await tab.texts('#entries .name'), ['</script><b>log']);
    assert.equal(await tab.page.locator('img, body script, #entries b').count(), 0);
    await tab.show(made, 'view=timeline');
    await tab.find('</title><i>"');
    for (const [name, value] of Object.entries({ nan: 'NaN', huge: '9223372036854775807' })) {
      await tab.page.mouse.click(925, (await tab.find(name)).y);
      assert.equal((await tab.facts()).Value, value);
    }
  });

  test('its policy lets no other script or style in', async () => {
    const { tab, story } = shared;
    const extra = '<script>window.ran = true</script><style>body { opacity: 0 }</style>';
    await tab.show(copyOf(story, (html) => html + extra));
    const effects = () => [window.ran, window.getComputedStyle(document.body).opacity];
    assert.deepEqual(await tab.page.evaluate(effects), [undefined, '1']);
    const refusals = tab.complaints.splice(0).map((text) => /Content Security Policy/.test(text));
    assert.deepEqual(refusals, [true, true]);
  });

  test('says when the file is cut short, or the chosen part is empty', async () => {
    const { tab, story } = shared;
    await tab.show(copyOf(story, (html) => html.slice(0, -100)));
    assert.match(await tab.text('#loading'), /^Cannot show this recording: the file is cut short/);
    const empty = await pageOfRecording(story.dir, '--from', '1h');
    await tab.show(empty);
    assert.match(await tab.text('.empty'), /^No events are in the part .*--from 1h/);
    for (const key of '2345') await tab.press(key);
    await tab.find('No events to show');
  });

  test('says what was lost or unreadable, and a lost end makes no chain slow', async () => {
    const { tab } = shared;
    const [dir, file] = [scratchPath(), scratchPath('.html')];
    const chain = 0xa92ab104a53adf0n;
    const whole = [begin(1, 'whole', { chain: chain + 1n }), end(3)];
    writeRecording(dir, [[asyncBegin(0, 'lost', 1, { chain }), ...whole]], { dropped: 5 });
    fs.writeFileSync(path.join(dir, 'other.hitrace'), 'not a recording'.repeat(500));
    assert.equal((await hitrace(['view', dir, '-o', file])).status, 1);
    await tab.show({ file }, 'view=requests');
    assert.deepEqual(await tab.texts('#chains .name'), ['whole', 'lost']);
    const [loss, problem] = await tab.texts('#notices li');
    assert.match(loss, /^program \(pid 100\) dropped 5 events/);
    assert.match(problem, /^other\.hitrace: /);
  });

  test('a request that outlasts the recording is unfinished, and no death', async () => {
    const { tab } = shared;
    const dir = scratchPath();
    writeRecording(dir, [[asyncBegin(0, 'open', 1, { chain: 7n })]], { state: 'stopped' });
    await tab.show(await pageOfRecording(dir));
    assert.deepEqual(await tab.texts('.death, #open .name'), ['open']);
    await tab.press('2');
    assert.equal(await tab.text('#show [value=unfinished]'), 'Unfinished 1');
  });

  test('past its limit, keeps the telling chains whole, and its routes count all', async () => {
    const { tab } = shared;
    const made = await pageOf([fixture('view/crowd.js'), '100000', '300000']);
    fs.rmSync(made.dir, { recursive: true });
    const [notice, omitted] = /([\d,]+) of 2,700,007 events are left out.*/.exec(made.stderr);
    const kept = 2_700_007 - omitted.replaceAll(',', '');
    assert.ok(kept > 1_900_000 && kept <= 2_000_000, `kept ${kept}`);
    await tab.show(made);
    assert.deepEqual(await tab.texts('#notices li'), [notice]);
    const quick = tab.page.locator('#routes tr', { hasText: 'quick' });
    assert.equal(await quick.locator('td').nth(1).textContent(), '100,000');
    await quick.locator('td:nth-child(4) a').click();
    assert.equal(await tab.text('#only b'), '10');

    await tab.press('2');
    assert.equal(await tab.text('#chains .name'), 'the slow one');
    for (const state of ['failed', 'unfinished']) {
      await tab.click(`#show [value=${state}]`);
      assert.deepEqual(await tab.texts('#chains .name'), [`the ${state} one`]);
    }
    await tab.press('5');
    assert.deepEqual([await tab.draws('long and loose'), await tab.draws('served')], [true, true]);
  });

  test('thins one chain that has too much text, and keeps what it left open', async () => {
    const { tab } = shared;
    const program = script(() => {
      const { hiTraceChain, hiTraceMeter } = require('hitrace');
      const name = 'x'.repeat(1000);
      hiTraceChain.run('huge', () => {
        for (let i = 0; i < 200_000; i++) {
          hiTraceMeter.trace(name, () => {});
          if (i === 190_000) hiTraceMeter.startTrace('left open', 1);
        }
      });
    });
    const made = await pageOf([program]);
    assert.match(made.stderr, /of 400,003 events are left out/);
    await tab.show(made, 'view=requests');
    await tab.click('#chains a');
    assert.deepEqual(await tab.texts('#request .badge'), ['unfinished', 'partial']);
    assert.equal(await tab.text('#left-open a'), 'left open');
  });
};
