// Where no lock tells that an owner is gone, its lease has to run out in real time. So these tests wait side by side.
import { expect, test } from 'vitest';
import { crash, freeze, INSECURE_HOST } from '../support/browser.js';
import { expectWithin, needsChromium, PATIENCE, STORES, type Tab, useBrowser } from './tab.js';

const world = useBrowser();
const { open } = world;
const insecureUrl = () => world.site.url.replace('127.0.0.1', INSECURE_HOST);

async function takeover(heir: Tab) {
  await heir.page.waitForFunction(
    () => window.lab.seen.some(({ type, payload }) => type === 'began' && Object(payload).scheduleId === 'long'),
    { polling: 500, timeout: 90_000 },
  );
  return (await heir.seen('began', 'long'))[0];
}

test.concurrent.for(STORES)(
  'a frozen tab on %s blocks nobody, is taken over and is refused',
  async (store, context) => {
    needsChromium(context);
    const owner = await (await open(context, { store })).start();
    await owner.scheduler.schedule({ id: 'long', job: 'hold', after: 0 });
    const [first] = await owner.until('began');
    const heir = await (await open(context, { store })).start();
    // It is writing without a break, so the freeze finds it in a transaction.
    await owner.page.evaluate(() => {
      const write = (data: number) =>
        window.lab.scheduler.schedule({ id: 'busy', job: 'nap', after: '1h', data }).then(() => {
          if (!window.lab.seen.some(({ payload }) => Object(payload).type === 'resume')) void write(data + 1);
        });
      void write(0);
    });
    const frozenAt = await heir.now();
    const thaw = await freeze(owner.page);

    await heir.scheduler.schedule({ id: 'other', job: 'note', after: 0 });
    await heir.until('attempt-end', 1, 'other');
    expect(await heir.seen('began', 'long')).toEqual([]);
    const second = await takeover(heir);
    expect(second).toMatchObject({ id: first.id, attempt: 2 });
    await expectWithin(context, 'takeover', second.at - frozenAt, 60_000);

    // The job finishes at the moment of thawing, too late.
    await owner.release();
    await thaw();
    expect(await owner.until('attempt-end', 1, 'long')).toMatchObject([{ outcome: 'interrupted', attempt: 1 }]);
    expect((await owner.seen('lifecycle')).map(({ type }) => type)).toEqual(['pageshow', 'freeze', 'resume']);
    await heir.release();
    await heir.until('attempt-end', 1, 'long');
    expect(await owner.scheduler.history({ id: 'long' })).toMatchObject([
      { outcome: 'succeeded', attempt: 2 },
      { outcome: 'interrupted', attempt: 1 },
    ]);
    // Another tab was alive all along.
    expect([await owner.seen('gap'), await owner.seen('error')]).toEqual([[], []]);
  },
);

test.concurrent('without Web Locks, the run of a killed tab is taken over within 60 s', async (context) => {
  needsChromium(context);
  const owner = await (await open(context, {}, insecureUrl())).start();
  expect(await owner.page.evaluate(() => 'locks' in navigator)).toBe(false);
  await owner.scheduler.schedule({ id: 'long', job: 'hold', after: 0 });
  const [first] = await owner.until('began');
  const heir = await (await open(context, {}, insecureUrl())).start();
  const goneAt = await heir.now();
  await crash(owner.page);
  const second = await takeover(heir);
  expect(second).toMatchObject({ id: first.id, attempt: 2 });
  await expectWithin(context, 'takeover', second.at - goneAt, 60_000);
});

test.concurrent('without Web Locks, two tabs on IndexedDB start each run once', async (context) => {
  needsChromium(context);
  const tabs = [await open(context, {}, insecureUrl()), await open(context, {}, insecureUrl())];
  for (const tab of tabs) await tab.start();
  const ids = Array.from({ length: 100 }, (_, index) => `run ${index}`);
  await tabs[0].scheduler.scheduleMany(ids.map((id) => ({ id, job: 'nap', data: 20, after: 0 })));
  await tabs[0].finished(100);
  const began = await Promise.all(tabs.map((tab) => tab.seen('began')));
  expect(began.flatMap((runs) => runs.map(({ scheduleId }) => scheduleId)).sort()).toEqual(ids.sort());
});

test.concurrent('without Web Locks, localStorage refuses a second tab until the first has gone', async (context) => {
  needsChromium(context);
  const setup = { store: 'localStorage' } as const;
  const first = await (await open(context, setup, insecureUrl())).start();
  await first.scheduler.schedule({ id: 'a', job: 'note', after: '1h' });
  const second = await open(context, setup, insecureUrl());
  await expect(second.scheduler.list()).rejects.toThrow('Another tab');
  await first.page.close();
  await context.expect.poll(() => second.scheduler.list(), PATIENCE).toMatchObject([{ id: 'a' }]);
});
