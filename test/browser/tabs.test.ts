import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { crash } from '../support/browser.js';
import { expectWithin, needsChromium, STORES, useBrowser } from './tab.js';

const { open } = useBrowser();

describe.each(STORES)('on %s', (store) => {
  test('three tabs start each of 300 runs exactly once', async (context) => {
    const setup = { store, concurrency: 3 };
    const tabs = [await open(context, setup), await open(context, setup), await open(context, setup)];
    for (const tab of tabs) await tab.start();
    const ids = Array.from({ length: 300 }, (_, index) => `run ${index}`);
    await tabs[0].scheduler.scheduleMany(ids.map((id) => ({ id, job: 'nap', data: 10, after: 0 })));

    await tabs[0].finished(300);
    const began = await Promise.all(tabs.map((tab) => tab.seen('began')));
    const runs = began.flat().map(({ scheduleId, attempt }) => `${scheduleId}, attempt ${attempt}`);
    expect(runs.sort()).toEqual(ids.map((id) => `${id}, attempt 1`).sort());
    expect(began.map(({ length }) => length)).not.toContain(0);
    for (const tab of tabs) expect(await tab.seen('error')).toEqual([]);
  });

  test.for(['closed', 'killed'])('the run of a tab that is %s is taken over within 2 s', async (fate, context) => {
    if (fate === 'killed') needsChromium(context);
    const owner = await (await open(context, { store })).start();
    await owner.scheduler.schedule({ id: 'long', job: 'hold', after: 0 });
    const [first] = await owner.until('began');
    const heir = await (await open(context, { store })).start();
    // The heir is hidden, and so has slow timers.
    await owner.page.bringToFront();
    expect(await heir.seen('began')).toEqual([]);

    const goneAt = await heir.now();
    await (fate === 'closed' ? owner.page.close() : crash(owner.page));
    const [second] = await heir.until('began');
    expect(second).toMatchObject({ id: first.id, scheduledAt: first.scheduledAt, attempt: 2 });
    await expectWithin(context, 'takeover', second.at - goneAt, 2000);
    await heir.release();
    await heir.until('attempt-end');
    expect(await heir.scheduler.history()).toMatchObject([{ outcome: 'succeeded' }, { outcome: 'interrupted' }]);
  });

  test('a tab that is not started hears of changes in another', async (context) => {
    const [reader, writer] = [await open(context, { store }), await open(context, { store })];
    await writer.scheduler.schedule({ id: 'a', job: 'note', after: '1h' });
    expect(await reader.until('change')).toEqual([{ ids: ['a'] }]);
    expect(await reader.scheduler.get('a')).toMatchObject({ state: 'active' });
    await writer.scheduler.pause('a');
    await reader.until('change', 2);
    expect(await reader.scheduler.get('a')).toMatchObject({ state: 'paused' });
  });

  test("unscheduling in one tab aborts the job in another tab's worker", async (context) => {
    const owner = await (await open(context, { store })).start();
    await owner.scheduler.schedule({ id: 'long', job: 'hold', after: 0 });
    await owner.until('began');
    expect(await (await open(context, { store })).scheduler.unschedule('long')).toBe(1);
    expect(await owner.until('aborted')).toMatchObject([{ reason: 'interrupted' }]);
  });
});

test('a run outlasts more reloads than it would deaths', async (context) => {
  const tab = await open(context);
  await tab.scheduler.schedule({ id: 'long', job: 'hold', after: 0 });
  for (let attempt = 1; attempt <= 7; attempt++) {
    await (await tab.load()).start();
    expect(await tab.until('began')).toMatchObject([{ attempt }]);
  }
});

test('neither a second tab nor a quick reload raises a gap', async (context) => {
  const [first, lone] = [await open(context), await open(context, { name: 'reloaded' })];
  for (const tab of [first, lone]) await (await tab.start()).scheduler.schedule({ job: 'note', after: '1h' });
  // Their last heartbeats get old enough to pass for the start of a gap.
  await delay(6000);
  await (await lone.load()).start();
  const second = await (await open(context)).start();
  // A suspected gap is decided in a second, and a hidden tab's timer may take another.
  await delay(2500);
  for (const tab of [first, second, lone]) {
    expect(await tab.seen('gap')).toEqual([]);
    expect(await tab.scheduler.history()).toEqual([]);
  }
});
