'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, describe, test } = require('node:test');
const { asyncBegin, begin, end, writeRecording } = require('../../../support/handmade');
const {
  fixture,
  hitrace,
  node,
  root,
  scratchPath,
  script,
  succeeds,
} = require('../../../support/programs');
const { needs } = require('../../../support/tools');
const { launchBrowser, openPage, pageOf } = require('../../../support/view-page');

const CHAINS = '#chains .name';
const ENTRIES = '#entries .name';
const UNIT_NS = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };

let shop;
before(async () => {
  shop = await pageOf([fixture('view/shop.js')]);
});

describe('the command', () => {
  test('writes a private file, and says how to open it', () => {
    assert.equal(shop.stderr, `hitrace: open file://${shop.file}\n`);
    assert.equal(fs.statSync(shop.file).mode & 0o777, 0o600);
  });

  test('writes the same page to a pipe', async () => {
    const { stdout, stderr } = await succeeds(hitrace(['view', shop.dir]));
    assert.equal(stdout, fs.readFileSync(shop.file, 'utf8'));
    assert.equal(stderr, '');
  });

  test('writes no file for a missing recording or chain', async () => {
    const file = scratchPath('.html');
    for (const [args, cause] of [
      [['no-such-directory'], /no-such-directory/],
      [[shop.dir, '--chain', 'f'.repeat(15)], /no events of chain f{15}/],
    ]) {
      const { status, stderr } = await hitrace(['view', ...args, '-o', file]);
      assert.equal(status, 1);
      assert.match(stderr, cause);
      assert.equal(fs.existsSync(file), false);
    }
  });
});

describe('the page', needs('chromium'), () => {
  let browser;
  let context;
  before(async () => {
    browser = await launchBrowser();
    context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  });
  after(() => browser?.close());
  const open = (t, file = shop.file, options) => openPage(t, context, file, options);
  const chainButton = (page, name) => page.locator('.chain', { hasText: name });

  test('lists the chains slowest first, and searches them', async (t) => {
    const { page, texts } = await open(t);
    const all = await texts(CHAINS);
    assert.equal(all[0], 'checkout');
    assert.deepEqual(all.toSorted(), ['checkout', 'refund', 'restock']);

    const id = await chainButton(page, 'refund').locator('code').textContent();
    for (const [query, expected] of [
      ['INVOICE', ['checkout']],
      ['vouchers sku=77', ['checkout']],
      ['vouchers refund', []],
      ['no such order', ['refund']],
      [`0x${id.slice(0, 8).toUpperCase()}`, ['refund']],
      [`I [${id} 1a 0]a log line`, ['refund']],
      [`00-${id.padStart(32, '7')}-00f067aa0ba902b7-01`, ['refund']],
      ['', all],
    ]) {
      await page.fill('#search', query);
      assert.deepEqual(await texts(CHAINS), expected, query);
    }
    await page.fill('#search', 'outside');
    assert.deepEqual([await texts(CHAINS), await texts(ENTRIES)], [[], ['outside any chain']]);
    await page.fill('#search', '');
    await page.click('#filters [value=failed]');
    assert.deepEqual(await texts(CHAINS), ['refund']);
    await page.click('#filters [value=unfinished]');
    assert.deepEqual(await texts(CHAINS), ['restock']);
  });

  test('a chain from `begin` is listed under that name', async (t) => {
    const source = `const { hiTraceChain, hiTraceMeter } = require('hitrace');
      hiTraceChain.begin('classic');
      hiTraceMeter.trace('step', () => {});`;
    const { file } = await pageOf(['-e', source]);
    const { texts } = await openPage(t, context, file);
    assert.deepEqual(await texts(CHAINS), ['classic']);
  });

  test('R3: a slice whose end was lost does not make its chain the slowest', async (t) => {
    const dir = scratchPath();
    const chain = 0xa92ab104a53adf0n;
    const whole = [begin(1, 'whole', { chain: chain + 1n }), end(3)];
    writeRecording(dir, [[asyncBegin(0, 'lost', 1, { chain }), ...whole]], { dropped: 5 });
    await succeeds(hitrace(['view', dir, '-o', `${dir}.html`]));
    const { texts } = await open(t, `${dir}.html`);
    assert.deepEqual(await texts(CHAINS), ['whole', 'lost']);
  });

  test('a click isolates a chain, with its arrow, logs and events', async (t) => {
    const { page, texts, shows, facts } = await open(t);
    assert.deepEqual(await texts(ENTRIES), [
      'paying with vouchers',
      'order_paid',
      'outside any chain',
    ]);
    assert.equal(await shows('✕ refund'), true);

    await chainButton(page, 'checkout').click();
    assert.deepEqual(await texts(ENTRIES), ['paying with vouchers', 'order_paid']);
    assert.deepEqual([await shows('invoice'), await shows('✕ refund')], [true, false]);
    assert.match(await page.getAttribute('#timeline', 'aria-label'), /with 1 arrow$/);
    assert.equal((await facts())['Ran on'], '2 threads in 1 process');
    assert.doesNotMatch((await facts())['Most self time'], /^ask worker/);

    const bookmarked = await open(t, shop.file, { hash: new URL(page.url()).hash });
    assert.deepEqual(await bookmarked.texts('#scope span'), ['checkout']);
    await page.keyboard.press('Escape');
    assert.equal(await shows('✕ refund'), true);
    await page.goBack();
    await page.locator('#scope', { hasText: 'checkout' }).waitFor();
  });

  test("follows the demo's slow request through three processes to its native work", async (t) => {
    const dir = scratchPath('-demo');
    await succeeds(node([path.join(root, 'docs/examples/demo/run.js'), dir]));
    await succeeds(hitrace(['view', dir, '-o', `${dir}.html`]));
    const { page, texts, facts } = await open(t, `${dir}.html`);
    assert.equal(await page.textContent('#chain-count'), '200 chains');
    await page.locator('.chain').first().click();
    assert.deepEqual(await texts('#scope span'), ['POST /signup']);
    assert.equal((await facts())['Ran on'], '5 threads in 3 processes');
    // To the service, a worker, the child and back, and the pool thread.
    assert.match(await page.getAttribute('#timeline', 'aria-label'), /with 5 arrows$/);
    await page.locator('.entry', { hasText: /bcrypt:EncryptAsyncWorker$/ }).click();
    assert.match((await facts()).Thread, /^(?!main ).* of service /);
  });

  test('R4: overlapping slices get lanes of their own, and their own details', async (t) => {
    const { texts, find, click, facts } = await open(t);
    const lanes = await Promise.all(['checkout', 'stock', 'price'].map(find));
    assert.equal(new Set(lanes.map(({ y }) => y)).size, 3);

    await click('stock');
    const { Duration, Category, Arguments, Inside } = await facts();
    assert.deepEqual([Category, Arguments, Inside], ['db', 'sku=77', 'checkout']);
    const [begin, end] = [...require('../../../..').readRecording(shop.dir)].filter(
      ({ name }) => name === 'stock',
    );
    const [amount, unit] = Duration.split(' ');
    assert.ok(Math.abs((amount * UNIT_NS[unit]) / Number(end.time - begin.time) - 1) < 0.006);

    await click('✕ refund');
    assert.match((await facts()).Error, /no such order/);
    await click('invoice', { clickCount: 2 });
    assert.deepEqual(await texts('#scope span'), ['checkout']);
  });

  test('marks unfinished work, plots counters and folds a process', async (t) => {
    const { page, find, click, shows, facts } = await open(t);
    const { y } = await find('baskets');
    await find('0 to 7.5');
    await page.mouse.click((await find('stock')).x + 20, y);
    assert.equal((await facts()).Value, '3');

    await chainButton(page, 'restock').click();
    await click('⋯ restock');
    assert.match((await facts())['No end'], /Still open when/);
    await click('node shop.js');
    assert.equal(await shows('⋯ restock'), false);
  });

  test('zooms and pans by wheel, pinch, drag, keys and the overview', async (t) => {
    const { page, drawn, find } = await open(t);
    const span = async () => {
      await drawn();
      const [amount, unit] = (await page.textContent('#range')).split(' ');
      return amount * UNIT_NS[unit];
    };
    const whole = await span();
    const { x, y } = await find('price');
    const withKey = async (key, action) => {
      await page.keyboard.down(key);
      await action();
      await page.keyboard.up(key);
    };
    const drag = async (from, to, height) => {
      await page.mouse.move(from, height);
      await page.mouse.down();
      await page.mouse.move(to, height, { steps: 2 });
      await page.mouse.up();
    };
    const movedBy = async (action) => {
      const from = (await find('price')).x;
      await action();
      return (await find('price')).x - from;
    };

    await page.mouse.move(x - 5, y);
    const drift = await movedBy(() => withKey('Control', () => page.mouse.wheel(0, -100)));
    assert.ok((await span()) < whole * 0.8);
    assert.ok(Math.abs(drift) <= 2, 'what is under the pointer stays there');
    assert.ok(Math.abs((await movedBy(() => drag(x, x - 30, y))) + 30) <= 1);
    assert.ok(Math.abs((await movedBy(() => page.mouse.wheel(-20, 0))) - 20) <= 1);
    assert.ok((await movedBy(() => page.keyboard.press('d'))) < -20);

    await page.keyboard.press('0');
    assert.equal(await span(), whole);
    await page.keyboard.press('w');
    assert.ok((await span()) < whole * 0.8);
    await page.click('#zoom-out');
    assert.equal(await span(), whole);
    await drag(800, 900, (await page.locator('#overview').boundingBox()).y + 10);
    assert.ok((await span()) < whole / 5);
  });

  test("follows the system's light or dark, and can be switched", async (t) => {
    const { page, drawn } = await open(t, shop.file, { colorScheme: 'dark' });
    const brightness = async () => {
      await drawn();
      return page.$eval('#timeline', (canvas) => {
        const copy = document.createElement('canvas').getContext('2d');
        copy.drawImage(canvas, 0, 0);
        return copy.getImageData(2, 2, 1, 1).data[0];
      });
    };
    assert.ok((await brightness()) < 50);
    await page.click('#theme');
    assert.ok((await brightness()) > 200);
  });

  test('R5: any name stays text', async (t) => {
    const names = new Map([
      ['quote " \' backslash \\ bar |', 'quote " \' backslash \\ bar |'],
      ['nul \0 newline \n escape \x1b[31m', 'nul \\x00 newline \\n escape \\x1b[31m'],
      ['</script><script>alert(1)</script><!--', '</script><script>alert(1)</script><!--'],
      ['<img src=x onerror=alert(1)> &amp;', '<img src=x onerror=alert(1)> &amp;'],
      ['lone \ud800 override \u202e', 'lone \ufffd override \\u202e'],
      ['__proto__', '__proto__'],
      [`${'x'.repeat(1022)}😀`, 'x'.repeat(1022)],
    ]);
    const program = script(`
      const { hiTraceChain, hiTraceMeter, hilog } = require('hitrace');
      for (const name of ${JSON.stringify([...names.keys()])}) {
        hiTraceChain.run(name, () => hiTraceMeter.startAsyncTrace(1, 'in', 1, name.slice(0, 50)));
        hiTraceMeter.finishTrace('in', 1);
      }
      hiTraceChain.run('invalid @@', () => {});
      hiTraceMeter.traceByValue('nan', NaN);
      hiTraceMeter.traceByValue('huge', 2n ** 63n - 1n);
      hilog.error(1, '<b>', '</script><b>%{public}s', 'log');
    `);
    const { dir, file } = await pageOf([program], { OTEL_SERVICE_NAME: '</title><i>"' });
    const recording = path.join(dir, fs.readdirSync(dir)[0]);
    fs.writeFileSync(
      recording,
      fs.readFileSync(recording, 'latin1').replace('invalid @@', 'invalid \xff\xc0'),
      'latin1',
    );
    await succeeds(hitrace(['view', dir, '-o', file]));

    const { page, texts, find, facts } = await open(t, file);
    const shown = [...names.values(), 'invalid \ufffd\ufffd'];
    assert.deepEqual((await texts(CHAINS)).sort(), shown.sort());
    assert.deepEqual(await texts(ENTRIES), ['</script><b>log']);
    await find('</title><i>"');
    for (const [name, value] of [
      ['nan', 'NaN'],
      ['huge', '9223372036854775807'],
    ]) {
      await page.mouse.click(1390, (await find(name)).y);
      assert.equal((await facts()).Value, value);
    }
    for (const name of [...names.values()].filter(({ length }) => length < 50)) {
      await page.fill('#search', name);
      await page.press('#search', 'Enter');
      assert.deepEqual(await texts('#details h2 span'), [name]);
      await page.locator('.entry').last().click();
      assert.equal((await facts()).Category, name);
    }
    assert.equal(await page.locator('img, body script, #entries b').count(), 0);
  });

  test('its policy lets no other script run', async (t) => {
    const file = scratchPath('.html');
    fs.writeFileSync(file, `${fs.readFileSync(shop.file)}<script>window.ran = true</script>`);
    const { page, complaints } = await open(t, file);
    assert.equal(await page.evaluate(() => window.ran), undefined);
    assert.match(complaints.splice(0).join(), /Content Security Policy/);
  });

  test('R3: says what a ring overwrote and what could not be read', async (t) => {
    const env = { HITRACE_MODE: 'ring', HITRACE_SIZE_KB: '256' };
    const { dir, file, stderr } = await pageOf([fixture('view/crowd.js'), '5000'], env);
    const [loss] = /overwrote its oldest [\d,]+ events/.exec(stderr);
    fs.writeFileSync(path.join(dir, 'other.hitrace'), 'not a recording'.repeat(500));
    assert.equal((await hitrace(['view', dir, '-o', file])).status, 1);
    const notices = (await (await open(t, file)).texts('#notices li')).join('\n');
    assert.ok(notices.includes(loss), notices);
    assert.match(notices, /^other\.hitrace: /m);
  });

  test('folds many overlapping slices into one band that opens', async (t) => {
    const program = script(() => {
      const { hiTraceMeter } = require('hitrace');
      for (let task = 0; task < 30; task++) hiTraceMeter.startTrace(`task ${task}`, task);
      setTimeout(() => {
        for (let task = 0; task < 30; task++) hiTraceMeter.finishTrace(`task ${task}`, task);
      }, 400);
    });
    const { click, shows } = await open(t, (await pageOf([program])).file);
    assert.deepEqual([await shows('task 5'), await shows('task 18')], [true, false]);
    await click('14 more lanes');
    assert.equal(await shows('task 18'), true);
  });

  test('shows one chain with --chain, and nothing with an empty range', async (t) => {
    const id = await chainButton((await open(t)).page, 'refund')
      .locator('code')
      .textContent();
    const file = scratchPath('.html');
    await succeeds(hitrace(['view', shop.dir, '--chain', id.slice(0, 9), '-o', file]));
    assert.deepEqual(await (await open(t, file)).texts(CHAINS), ['refund']);
    const { stderr } = await succeeds(hitrace(['view', shop.dir, '--from', '1h', '-o', file]));
    assert.match(stderr, /no events in that time range/);
    await (await open(t, file)).find('No events to show');
  });

  test('past its limit, keeps the slowest, failed and unfinished chains, whole', async (t) => {
    const { dir, file, stderr } = await pageOf([fixture('view/crowd.js'), '100000', '300000']);
    fs.rmSync(dir, { recursive: true });
    const [notice, omitted] = /([\d,]+) of 2,700,007 events are left out.*/.exec(stderr);
    const { page, texts, shows } = await open(t, file);
    assert.deepEqual(await texts('#notices li'), [notice]);
    const kept = 2_700_007 - omitted.replaceAll(',', '');
    assert.ok(kept > 1_900_000 && kept <= 2_000_000, `kept ${kept}`);
    assert.equal((await texts(CHAINS))[0], 'the slow one');
    assert.deepEqual([await shows('long and loose'), await shows('served')], [true, true]);

    await page.locator('.chain').nth(50).click();
    assert.deepEqual(await texts('#tabs [value=slices] span'), ['10']);
    for (const state of ['failed', 'unfinished']) {
      await page.click(`#filters [value=${state}]`);
      assert.deepEqual(await texts(CHAINS), [`the ${state} one`]);
    }
  });

  test('thins one chain that has too much text, and keeps what it left open', async (t) => {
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
    const { file, stderr } = await pageOf([program]);
    assert.match(stderr, /of 400,003 events are left out/);
    const { page, texts, facts } = await open(t, file);
    assert.deepEqual(await texts('.chain .badge'), ['unfinished', 'partial']);
    await chainButton(page, 'huge').click();
    assert.equal((await facts())['Left open'], 'left open');
  });
});
