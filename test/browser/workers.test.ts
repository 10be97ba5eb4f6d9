import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { PATIENCE, type Tab, useBrowser } from './tab.js';

const { open } = useBrowser();
const ONCE = { after: 0, retry: { attempts: 1 } };

const outcomes = async (tab: Tab, id: string) => (await tab.seen('attempt-end', id)).map(({ outcome }) => outcome);
const settled = (tab: Tab) => expect.poll(() => tab.scheduler.list({ state: 'active' }), PATIENCE).toEqual([]);

describe('across the worker', () => {
  test('data goes in and results come back', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.schedule({ id: 'echo', job: 'echo', data: { list: [1, 'é'] }, ...ONCE });
    await tab.scheduler.schedule({ id: 'function', job: 'giveFunction', ...ONCE });
    await settled(tab);
    expect((await tab.seen('attempt-end', 'echo'))[0].result).toEqual({
      data: { list: [1, 'é'] },
      date: '1970-01-01T00:00:00.000Z',
      scope: 'DedicatedWorkerGlobalScope',
    });
    expect(await outcomes(tab, 'function')).toEqual(['succeeded']);
  });

  test('errors keep their name, fields and cause, and steer the retry', async (context) => {
    const tab = await (await open(context)).start();
    const kinds = ['detailed', 'final', 'later', 'text', 'nothing', 'platform', 'uncloneable', 'unreadable'] as const;
    await tab.scheduler.scheduleMany(kinds.map((id) => ({ id, job: 'fail', data: id, after: 0 })));
    const ends = await tab.until('attempt-end', kinds.length);
    const found = ends.map((end) => [end.scheduleId, [end.error, end.retryAt && end.retryAt - end.endedAt]]);
    const cause = { name: 'RangeError', message: 'deeper' };
    expect(Object.fromEntries(found)).toMatchObject({
      detailed: [{ isError: true, name: 'TypeError', message: 'no luck', code: 'E_LUCK', cause }, 10_000],
      final: [{ message: 'for good' }, null],
      later: [{ message: 'busy' }, 123_000],
      text: ['only text', 10_000],
      nothing: [undefined, 10_000],
      platform: [{ name: 'TimeoutError', message: 'too slow' }, 10_000],
      uncloneable: [{ message: 'plain' }, null],
      unreadable: [{ message: 'touchy' }, 10_000],
    });
  });

  test('a timeout aborts the signal, and a worker that answers is kept', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.schedule({ id: 'slow', job: 'hold', timeout: 200, ...ONCE });
    expect(await tab.until('aborted')).toMatchObject([{ reason: 'timed-out' }]);
    expect(await tab.until('attempt-end')).toMatchObject([{ outcome: 'timed-out', error: { code: 'timed-out' } }]);
    expect(await tab.spawned()).toBe(1);
  });

  test('stop aborts the signal and ends the worker, and start picks the run up in a new one', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.schedule({ id: 'long', job: 'hold', ...ONCE });
    await tab.until('began');
    await tab.scheduler.stop();
    expect(await tab.seen('aborted')).toMatchObject([{ reason: 'interrupted' }]);
    await tab.start();
    const [first, second] = await tab.until('began', 2);
    expect(second).toMatchObject({ id: first.id, attempt: 2 });
    expect(await tab.spawned()).toBe(2);
  });

  test('start and stop may be called in a rush while the worker loads', async (context) => {
    const tab = await open(context, { workers: ['awaits'] });
    await tab.page.evaluate(() => {
      const { scheduler } = window.lab;
      const declared = scheduler.schedule({ id: 'a', job: 'note', after: 0 });
      return Promise.all([declared, scheduler.start(), scheduler.stop(), scheduler.start()]).then(() => {});
    });
    await settled(tab);
    expect(await tab.seen('began')).toMatchObject([{ attempt: 1 }]);
    expect(await tab.seen('error')).toEqual([]);
  });
});

describe('an endless loop', () => {
  test('times out, and the next job runs in a new worker', async (context) => {
    const tab = await (await open(context, { concurrency: 1 })).start();
    await tab.scheduler.scheduleMany([
      { id: 'loop', job: 'spin', timeout: 300, priority: 1, ...ONCE },
      { id: 'next', job: 'note', ...ONCE },
    ]);
    await settled(tab);
    expect([await outcomes(tab, 'loop'), await outcomes(tab, 'next')]).toEqual([['timed-out'], ['succeeded']]);
    expect(await tab.spawned()).toBe(2);
  });

  // A neighbour has one attempt only, so it fails if it ever gets the blame. The higher priority begins first.
  test.for([
    { job: 'spin', timeout: 500, neighbours: 'a longer', theirs: 60_000 },
    { job: 'spin', timeout: 700, neighbours: 'the same', theirs: 700 },
    { job: 'spin', timeout: 2000, neighbours: 'a shorter', theirs: 700 },
    { job: 'spinLater', timeout: 500, neighbours: 'a longer', theirs: 60_000 },
    { job: 'spinLater', timeout: 700, neighbours: 'the same', theirs: 700 },
  ] as const)('in $job fails alone among neighbours with $neighbours timeout', async (given, context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.scheduleMany([
      { id: 'before', job: 'nap', data: 150, timeout: given.theirs, priority: 2, ...ONCE },
      { id: 'loop', job: given.job, timeout: given.timeout, priority: 1, ...ONCE },
      { id: 'after', job: 'nap', data: 150, timeout: given.theirs, ...ONCE },
    ]);
    await settled(tab);
    const last = (await tab.scheduler.list()).map(({ id, lastRun }) => `${id} ${lastRun?.outcome}`);
    expect(last).toEqual(['after succeeded', 'before succeeded', 'loop timed-out']);
    expect((await outcomes(tab, 'before'))[0]).toBe('interrupted');
  });

  test('is ended by unschedule', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.schedule({ id: 'loop', job: 'spin', ...ONCE });
    await tab.until('attempt-start');
    await tab.scheduler.unschedule('loop');
    await tab.scheduler.schedule({ id: 'next', job: 'note', ...ONCE });
    expect(await tab.until('attempt-end', 1, 'next')).toMatchObject([{ outcome: 'succeeded', attempt: 1 }]);
  });
});

describe('a job that keeps the thread within its timeout', () => {
  test('uses up nothing of the timeouts of those behind it', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.scheduleMany([
      { job: 'crunch', data: 3500, priority: 1, ...ONCE },
      { job: 'crunch', data: 100, timeout: '2s', ...ONCE },
    ]);
    expect(await tab.until('attempt-end', 2)).toMatchObject([{ outcome: 'succeeded' }, { outcome: 'succeeded' }]);
    expect(await tab.spawned()).toBe(1);
  });

  test.for(['crunch', 'crunchLater'] as const)('in %s outlives the removal of a neighbour', async (job, context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.scheduleMany([
      { id: 'neighbour', job: 'hold', priority: 1, ...ONCE },
      { id: 'busy', job, data: 3500, recover: false, ...ONCE },
    ]);
    await tab.until('began', 1, 'busy');
    await tab.scheduler.unschedule('neighbour');
    expect(await tab.until('attempt-end', 1, 'busy')).toMatchObject([{ outcome: 'succeeded' }]);
    expect(await tab.until('aborted')).toMatchObject([{ scheduleId: 'neighbour' }]);
    expect(await tab.spawned()).toBe(1);
  });
});

describe('a worker', () => {
  test('may use top-level await before it exposes its jobs', async (context) => {
    const tab = await open(context, { workers: ['awaits'] });
    await tab.scheduler.schedule({ job: 'note', ...ONCE });
    expect(await tab.scheduler.runDue()).toEqual({ wakeAt: null });
    expect(await tab.seen('attempt-end')).toMatchObject([{ outcome: 'succeeded' }]);
  });

  test.for([
    ['missing', 'check its URL'],
    ['throws', 'broken on purpose'],
    ['awaits-and-throws', 'broken on purpose'],
  ])('that does not load (%s) rejects calls with the reason', async ([behaviour, reason], context) => {
    const { scheduler } = await open(context, { workers: [behaviour] });
    const fault = { code: 'worker-failed', message: expect.stringContaining(reason) };
    await expect(scheduler.schedule({ job: 'note', ...ONCE })).rejects.toMatchObject(fault);
    await expect(scheduler.runDue()).rejects.toMatchObject(fault);
    expect(await scheduler.list()).toEqual([]);
  });

  test('that does not load at first raises one error, and costs no attempt', async (context) => {
    await (await open(context)).scheduler.schedule({ job: 'note', ...ONCE });
    const tab = await (await open(context, { workers: ['missing', 'sound'] })).start();
    expect(await tab.until('attempt-end')).toMatchObject([{ outcome: 'succeeded', attempt: 1 }]);
    expect(await tab.seen('error')).toMatchObject([{ code: 'worker-failed' }]);
  });

  test('that is terminated mid-run is replaced, and the run is made again', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.schedule({ job: 'hold', ...ONCE });
    await tab.until('began');
    await tab.page.evaluate(() => window.lab.workers[0].terminate());
    const [first, second] = await tab.until('began', 2);
    expect(second).toMatchObject({ id: first.id, attempt: 2 });
  });

  test('that closes itself mid-run is replaced, and the run is made again', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.schedule({ id: 'a', job: 'closeOnce', ...ONCE });
    await settled(tab);
    expect(await outcomes(tab, 'a')).toEqual(['interrupted', 'succeeded']);
  });

  test('that is terminated while idle is replaced', async (context) => {
    const tab = await (await open(context)).start();
    await tab.page.evaluate(() => window.lab.workers[0].terminate());
    await tab.scheduler.schedule({ job: 'note', ...ONCE });
    expect(await tab.until('attempt-end')).toMatchObject([{ outcome: 'succeeded', attempt: 1 }]);
  });

  test('that keeps closing itself is not spawned in a loop', async (context) => {
    const tab = await (await open(context, { workers: ['closes-when-ready'] })).start();
    const from = await tab.now();
    await delay(1500);
    const spawned = await tab.spawned();
    expect(spawned).toBeLessThanOrEqual(2 + ((await tab.now()) - from) / 1000);
  });
});
