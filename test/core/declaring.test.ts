import { memoryStore } from 'misfire';
import { describe, expect, test } from 'vitest';
import { at, hhmm, rig, tapped } from './rig.js';

describe('declaring an id again', () => {
  test('unchanged, it writes nothing and keeps what was missed', async () => {
    const store = tapped();
    const { scheduler, clock, scheduled } = rig({ store });
    const spec = { id: 'a', job: 'ok', every: '1h', misfire: 'run-all', data: { x: 1, y: 2 } } as const;
    await scheduler.schedule(spec);
    await clock.sleep('2h');
    const commits = store.commits;
    await scheduler.schedule({ ...spec, data: { y: 2, x: 1 } });
    expect(store.commits).toBe(commits);
    await scheduler.runDue();
    expect(scheduled()).toEqual(['09:00', '10:00', '11:00']);
  });

  test.each([
    [{ every: '90m' }, { every: '1h30m' }],
    [{ cron: '0 * * * MON' }, { cron: ' 0  * * * 1' }],
    [
      { every: '1h', startAt: '2027-01-04T09:00Z' },
      { every: '1h', startAt: new Date(at('09:00')) },
    ],
  ])('in another spelling, %o keeps its progress', async (first, second) => {
    const { scheduler, clock, misfires } = rig();
    const before = await scheduler.schedule({ id: 'a', job: 'ok', ...first });
    await clock.sleep('10m');
    expect((await scheduler.schedule({ id: 'a', job: 'ok', ...second })).nextAt).toBe(before.nextAt);
    expect(misfires).toEqual([]);
  });

  test('a finished schedule does not run again', async () => {
    const { scheduler, runs } = rig();
    for (let launch = 0; launch < 2; launch++) {
      await scheduler.schedule({ id: 'a', job: 'ok', at: at('09:00'), data: launch });
      await scheduler.runDue();
    }
    expect(runs).toHaveLength(1);
    expect(await scheduler.get('a')).toMatchObject({ state: 'finished', nextAt: null, data: 1 });
  });

  test('the same `after` keeps its time while pending, and is a new run once finished', async () => {
    const { scheduler, clock, started } = rig();
    const declare = () => scheduler.schedule({ id: 'a', job: 'ok', after: '10m' });
    await scheduler.start();
    await declare();
    await clock.advance('5m');
    await declare();
    await clock.advance('10m');
    await declare();
    await clock.advance('1h');
    expect(started()).toEqual(['09:10', '09:25']);
  });

  test('a new timing holds from now, reports what it drops, and keeps the count and the pause', async () => {
    const { scheduler, clock, started, misfires } = rig();
    await scheduler.schedule({ id: 'a', job: 'ok', cron: '0 * * * *', count: 3 });
    await scheduler.runDue();
    await clock.sleep('2h5m');
    await scheduler.pause('a');
    expect(await scheduler.schedule({ id: 'a', job: 'ok', cron: '30 * * * *', count: 3 })).toMatchObject({
      state: 'paused',
      nextAt: at('11:30'),
    });
    expect(misfires).toMatchObject([{ missed: { count: 2, firstAt: at('10:00'), lastAt: at('11:00') } }]);
    await scheduler.resume('a');
    await scheduler.start();
    await clock.advance('9h');
    expect(started()).toEqual(['09:00', '11:30', '12:30']);
  });

  test('a run that has begun survives a change of timing', async () => {
    const { scheduler, runs, finish, ends } = rig();
    await scheduler.schedule({ id: 'a', job: 'wait', every: '1h' });
    await scheduler.start();
    await scheduler.schedule({ id: 'a', job: 'wait', cron: '@daily' });
    await finish();
    expect(runs[0].signal.aborted).toBe(false);
    expect(ends).toMatchObject([{ outcome: 'succeeded' }]);
  });

  test("'keep' leaves it alone, and 'replace' debounces", async () => {
    const { scheduler, clock, runs } = rig();
    await scheduler.start();
    for (const data of [1, 2, 3]) {
      await scheduler.schedule({ id: 'kept', job: 'ok', after: '10m', data, ifExists: 'keep' });
      await scheduler.schedule({ id: 'replaced', job: 'ok', after: '10m', data, ifExists: 'replace' });
      await clock.advance('2m');
    }
    await clock.advance('1h');
    expect(runs.map((run) => [run.scheduleId, hhmm(run.startedAt), run.data])).toEqual([
      ['kept', '09:10', 1],
      ['replaced', '09:14', 3],
    ]);
  });

  test("a job can chain itself with 'replace'", async () => {
    const again = () => scheduler.schedule({ id: 'a', job: 'again', after: '10m', ifExists: 'replace' });
    const { scheduler, clock, started } = rig({ jobs: { again } });
    await again();
    await scheduler.start();
    await clock.advance('30m');
    expect(started()).toEqual(['09:10', '09:20', '09:30']);
  });
});

test('a schedule without an id is deleted when it finishes, unless it failed', async () => {
  const { scheduler } = rig();
  await scheduler.schedule({ job: 'ok', after: 0 });
  const { id } = await scheduler.schedule({ job: 'fail', after: 0, retry: { attempts: 1 }, data: 'kept' });
  await scheduler.runDue();
  expect(await scheduler.list()).toMatchObject([{ id, state: 'failed', data: 'kept' }]);
});

test('a timing that has ended is not an error', async () => {
  const { scheduler } = rig();
  expect(await scheduler.schedule({ id: 'a', job: 'ok', every: '1h', endAt: '2020-01-01' })).toMatchObject({
    state: 'finished',
  });
  expect(await scheduler.schedule({ id: 'b', job: 'ok', cron: '0 0 0 1 1 * 2020' })).toMatchObject({
    state: 'finished',
  });
});

test('scheduleMany is all or nothing, and names the item', async () => {
  const { scheduler } = rig();
  const good = Array.from({ length: 600 }, (_, index) => ({ id: `s${index}`, job: 'ok', after: '1h' }));
  await expect(scheduler.scheduleMany([...good, { job: 'okay', after: 0 }])).rejects.toThrow(
    /specs\[600\]: job: "okay"/,
  );
  await expect(scheduler.scheduleMany([...good, good[3]])).rejects.toThrow(
    /specs\[600\]: id: "s3" is in the list twice/,
  );
  expect(await scheduler.list()).toEqual([]);
  expect(await scheduler.scheduleMany(good)).toHaveLength(600);
});

test('calls that arrive together share a commit, and a bad one harms no other', async () => {
  const store = tapped();
  const { scheduler } = rig({ store });
  const results = await Promise.allSettled(
    ['ok', 'missing', 'ok'].map((job, index) => scheduler.schedule({ id: `s${index}`, job, after: '1h' })),
  );
  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(store.commits).toBe(1);
});

test('calls take effect in the order they were made', async () => {
  const { scheduler, ids } = rig();
  const calls = [
    scheduler.schedule({ id: 'a', job: 'ok', after: 0 }),
    scheduler.list(),
    scheduler.unschedule('a'),
    scheduler.get('a'),
    scheduler.schedule({ id: 'b', job: 'ok', after: 0 }),
    scheduler.runDue(),
  ];
  expect(await Promise.all(calls)).toMatchObject([
    { id: 'a' },
    [{ id: 'a' }],
    1,
    undefined,
    { id: 'b' },
    { wakeAt: null },
  ]);
  expect(ids()).toEqual(['b']);
});

test('nobody shares an object with the store', async () => {
  const jobs = { spoil: (run) => run.data.list.push('job') };
  const { scheduler } = rig({ store: memoryStore(), jobs });
  const spec = { id: 'a', job: 'spoil', every: '1h', data: { list: ['given'] }, requires: [] as string[] };
  const declared = scheduler.schedule(spec);
  spec.data.list.push('caller');
  spec.requires.push('nothing');
  ((await declared).data as typeof spec.data).list.push('reader');
  await scheduler.runDue();
  expect(await scheduler.get('a')).toMatchObject({
    data: { list: ['given'] },
    requires: [],
    lastRun: { outcome: 'succeeded' },
  });
});

test('list is in id order, filters and pages', async () => {
  const { scheduler } = rig();
  await scheduler.scheduleMany(
    ['d', 'b', 'a', 'c', '__proto__'].map((id) => ({
      id,
      job: id === 'c' ? 'fail' : 'ok',
      group: id < 'c' ? 'x' : 'y',
      after: '1h',
    })),
  );
  await scheduler.pause('b');
  const ids = async (options) => (await scheduler.list(options)).map(({ id }) => id).join();
  expect(await ids({})).toBe('__proto__,a,b,c,d');
  expect(await ids({ afterId: 'a', limit: 2 })).toBe('b,c');
  expect(await ids({ group: 'x', state: 'active', afterId: '__proto__' })).toBe('a');
  expect(await ids({ job: 'fail', limit: 1 })).toBe('c');
  expect(await ids({ limit: 0 })).toBe('');
});
