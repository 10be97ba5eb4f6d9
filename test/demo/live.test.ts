import { expect, test } from 'vitest';
import { countOf, expectRun, expectText, fill, lane, PATIENCE, press, ready, textsOf, useDemo } from './visit.js';

const demo = useDemo();

test.each(['indexeddb', 'localstorage'])('on %s, schedules, pauses and runs survive a reload', async (store) => {
  const page = await demo.open();
  await page.click(`input[value=${store}]`);
  await fill(page, '#when', '1h');
  await press(page, '#add');
  await expectRun(page, /^water-the-plants \| A \| succeeded/);
  await press(page, `${lane('water-the-plants')} [data-action=toggle]`);
  await expectText(page, `${lane('water-the-plants')} .tally`).toBe('Paused.');

  await page.reload();
  await ready(page);
  await expectText(page, `${lane('water-the-plants')} .tally`).toBe('Paused.');
  await expect.poll(() => countOf(page, `${lane('water-the-plants')} .on-time`), PATIENCE).toBe(1);
  await press(page, `${lane('water-the-plants')} [data-action=run-now]`);
  await expect.poll(() => countOf(page, `${lane('water-the-plants')} .on-time`), PATIENCE).toBe(2);
  const isInLocalStorage = await page.evaluate(() =>
    Object.entries(localStorage).some(([key, value]) => !key.includes('-note:') && value.includes('water-the-plants')),
  );
  expect(isInLocalStorage).toBe(store === 'localstorage');

  await page.click(`input[name=store]:not([value=${store}])`);
  await expect.poll(() => countOf(page, '#live-timeline .lane'), PATIENCE).toBe(6);
});

test('a resumed schedule applies its instruction to what the pause missed', async () => {
  const page = await demo.open();
  const own = lane('water-the-plants');
  await fill(page, '#when', '1s');
  await press(page, '#add');
  await page.waitForSelector(own);
  await press(page, `${own} [data-action=toggle]`);
  await expectText(page, `${own} [data-action=toggle]`).toBe('Resume');
  await new Promise((resolve) => setTimeout(resolve, 3000));
  await press(page, `${own} [data-action=toggle]`);
  await expectText(page, `${own} .sentence`).toMatch(/^Missed \d+ while paused\. Ran once at/);
});

test('a run whose worker is killed is made again by a new worker', async () => {
  const page = await demo.open();
  await expect.poll(() => page.workers().length, PATIENCE).toBe(1);
  const [victim] = page.workers();
  await page.click('#kill-worker');
  await expectText(page, '#live-status').toMatch(/^Killed the worker/);
  await expectRun(page, /\| succeeded, attempt 2/);
  expect(await countOf(page, '#live-timeline .track .interrupted')).toBeGreaterThan(0);
  expect(page.workers()).not.toContain(victim);
});

test('a second tab shares the schedules, and each sees what the other ran', async () => {
  const first = await demo.open();
  await expectRun(first, /^skip \| A \| succeeded/);

  const second = await demo.open(await first.$eval('a#second-tab', ({ href }) => href));
  expect(await textsOf(second, '#tab-name')).toEqual(['This is tab B.']);
  await expectRun(second, /\| A \| succeeded/);
  await press(second, '#add');
  await expectText(first, `${lane('water-the-plants')} h3`).toBe('water-the-plants');
  await expectRun(first, /\| B \| succeeded/);
  await expectText(second, '#live-timeline .tab').toMatch(/B/);
});

test('it can be installed, and works with its server gone', async () => {
  const page = await demo.open();
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  const session = await page.createCDPSession();
  expect((await session.send('Page.getAppManifest')).errors).toEqual([]);
  expect((await session.send('Page.getInstallabilityErrors')).installabilityErrors).toEqual([]);
  await page.close();

  await demo.site.close();
  await expect(fetch(demo.url)).rejects.toThrow('fetch failed');
  const offline = await demo.open();
  await press(offline, '#add');
  await expectRun(offline, /^water-the-plants \| . \| succeeded/);
});
