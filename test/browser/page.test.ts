import { expect, test } from 'vitest';
import { freeze } from '../support/browser.js';
import { needsChromium, PATIENCE, STORES, useBrowser } from './tab.js';

const world = useBrowser();
const { open } = world;

test('a run that requires online waits for the network', async (context) => {
  needsChromium(context);
  const tab = await (await open(context)).start();
  await tab.page.setOfflineMode(true);
  await tab.page.waitForFunction(() => !navigator.onLine);
  await tab.scheduler.schedule({ id: 'sync', job: 'note', after: 0, requires: ['online'] });
  await tab.scheduler.runDue();
  expect(await tab.scheduler.get('sync')).toMatchObject({ blockedBy: ['online'], lastRun: null });
  await tab.page.setOfflineMode(false);
  expect(await tab.until('attempt-end')).toMatchObject([{ outcome: 'succeeded', attempt: 1 }]);
});

test('a run that requires visible waits for its tab to come to the front', async (context) => {
  const tab = await (await open(context)).start();
  await open(context);
  await expect.poll(() => tab.page.evaluate(() => document.visibilityState), PATIENCE).toBe('hidden');
  await tab.scheduler.schedule({ id: 'show', job: 'note', after: 0, requires: ['visible'] });
  await tab.scheduler.runDue();
  expect(await tab.scheduler.get('show')).toMatchObject({ blockedBy: ['visible'], lastRun: null });
  await tab.page.bringToFront();
  expect(await tab.until('attempt-end')).toMatchObject([{ outcome: 'succeeded', attempt: 1 }]);
});

test("a schedule follows the device's zone unless it names one", async (context) => {
  needsChromium(context);
  const tab = await open(context);
  await tab.page.emulateTimezone('Asia/Tokyo');
  await tab.start();
  // Far from now in both zones, so that travel makes nothing due.
  const timing = { job: 'note', cron: '0 0 9 1 1 * 2099' } as const;
  await tab.scheduler.scheduleMany([
    { id: 'device', ...timing },
    { id: 'fixed', ...timing, timeZone: 'Asia/Tokyo' },
  ]);
  await tab.until('change');
  await tab.page.emulateTimezone('America/New_York');
  expect((await tab.until('change', 2))[1].ids).toContain('device');
  expect(await tab.scheduler.list()).toMatchObject([
    { nextAt: Date.parse('2099-01-01T09:00-05:00') },
    { nextAt: Date.parse('2099-01-01T09:00+09:00') },
  ]);
});

test.for(STORES)('on %s a page comes back from the back/forward cache and carries on', async (store, context) => {
  needsChromium(context);
  const tab = await (await open(context, { store })).start();
  await tab.scheduler.schedule({ id: 'first', job: 'note', after: 0 });
  await tab.until('attempt-end');
  const other = await open(context, { store });
  await tab.page.bringToFront();
  // A page that holds a lock is not cached.
  await expect.poll(() => tab.page.evaluate(async () => (await navigator.locks.query()).held), PATIENCE).toEqual([]);
  const refusals: string[] = [];
  const session = await tab.page.createCDPSession();
  session.on('Page.backForwardCacheNotUsed', ({ notRestoredExplanations }) => {
    refusals.push(...notRestoredExplanations.map(({ reason }) => reason));
  });
  await session.send('Page.enable');
  await tab.page.goto(`${world.site.url}elsewhere.html`);
  // Its hint would evict a page that still listened.
  await other.scheduler.schedule({ id: 'second', job: 'note', after: 0 });
  await tab.page.goBack();
  expect(refusals).toEqual([]);
  expect((await tab.seen('lifecycle')).map(({ type }) => type)).toEqual(['pageshow', 'freeze', 'resume', 'pageshow']);
  expect(await tab.until('attempt-end', 1, 'second')).toMatchObject([{ outcome: 'succeeded' }]);
});

test.for(STORES)(
  'on %s a first call from a freeze handler blocks nobody, and is made on waking',
  async (store, context) => {
    needsChromium(context);
    const tab = await open(context, { store });
    await tab.page.evaluate(() => {
      document.addEventListener(
        'freeze',
        () => void window.lab.scheduler.list().then(() => (document.title = 'Listed')),
      );
    });
    const other = await open(context, { store });
    const thaw = await freeze(tab.page);
    await other.scheduler.schedule({ id: 'a', job: 'note', after: '1h' });
    await thaw();
    await expect.poll(() => tab.page.title(), PATIENCE).toBe('Listed');
  },
);
