import { memoryStore } from 'misfire';
import { describe, expect, test } from 'vitest';
import { rig, tamper, tapped } from './rig.js';

describe('a failing store', () => {
  test('rejects calls, with the cause', async () => {
    const store = tapped();
    const { scheduler } = rig({ store });
    store.fault = new Error('Full.');
    for (const call of [scheduler.schedule({ job: 'ok', after: 0 }), scheduler.list(), scheduler.runDue()]) {
      await expect(call).rejects.toMatchObject({ name: 'SchedulerError', code: 'store-failed', cause: store.fault });
    }
    store.fault = undefined;
    expect(await scheduler.list()).toEqual([]);
  });

  test('raises one error, is not hammered, and loses no outcome', async () => {
    const store = tapped();
    const { scheduler, clock, errors, ids, finish, ends } = rig({ store });
    await scheduler.scheduleMany([
      { id: 'a', job: 'wait', after: 0 },
      { id: 'b', job: 'ok', after: '1m' },
    ]);
    await scheduler.start();
    store.fault = new Error('Closed.');
    store.transactions = 0;
    await finish();
    await clock.advance('10m');
    expect([errors, ends]).toMatchObject([[{ code: 'store-failed' }], []]);
    // Once a second while its lease lasts, and then every ten.
    expect(store.transactions).toBeLessThan(100);
    store.fault = undefined;
    await clock.advance('30s');
    expect([ids(), ends]).toMatchObject([
      ['a', 'b'],
      [{ outcome: 'succeeded' }, { outcome: 'succeeded' }],
    ]);
  });

  test('does not keep an instance from starting', async () => {
    const store = tapped();
    const { scheduler, clock, runs, errors } = rig({ store });
    await scheduler.schedule({ job: 'ok', after: 0 });
    store.fault = new Error('Closed.');
    await scheduler.start();
    store.fault = undefined;
    await clock.advance('1s');
    expect([runs.length, errors.length]).toEqual([1, 1]);
  });

  test('that was cleared is reported, and takes new schedules', async () => {
    let inner = memoryStore();
    const { scheduler, clock, errors, ids } = rig({ store: { ...inner, transact: (begin) => inner.transact(begin) } });
    await scheduler.schedule({ id: 'old', job: 'ok', after: '1m' });
    await scheduler.start();
    inner = memoryStore();
    await clock.advance('2m');
    await scheduler.schedule({ id: 'new', job: 'ok', after: '1m' });
    await clock.advance('2m');
    expect([ids(), errors]).toMatchObject([
      ['new'],
      [{ code: 'store-failed', message: expect.stringContaining('cleared') }],
    ]);
  });
});

test.each([
  { spec: null },
  { spec: { job: 'ok', cron: 'never' } },
  { spec: { job: 'ok', after: 0, data: '{' } },
  { nextAt: 'soon' },
  { runs: [null] },
  { runs: undefined },
])('a record with %o is set aside and reported once, and the rest run', async (damage) => {
  const { scheduler, store, errors, ids } = rig();
  await scheduler.scheduleMany(['a', 'b', 'c'].map((id) => ({ id, job: 'ok', after: 0 })));
  await tamper(store, 'b', (row) => ({ row: { ...row, ...damage } }));
  expect(await scheduler.runDue()).toEqual({ wakeAt: null });
  expect([ids(), await scheduler.get('b')]).toEqual([['a', 'c'], undefined]);
  expect(errors).toMatchObject([{ code: 'damaged-record', message: expect.stringContaining('"b"') }]);
  await store.transact(function* () {
    expect(yield [{ type: 'note', key: 'damaged:b' }]).toMatchObject([[damage]]);
    return { put: [], remove: [], notes: [] };
  });
});

test.each([[undefined], ['garbage'], [{ format: 1, lanes: 7 }]])('a directory that is %o is rebuilt', async (meta) => {
  const { scheduler, store, ids } = rig();
  await scheduler.scheduleMany([
    { id: 'a', job: 'ok', after: 0 },
    { id: 'b', job: 'ok', after: 0, priority: 1 },
  ]);
  await tamper(store, 'a', () => ({ meta }));
  await scheduler.runDue();
  expect(ids()).toEqual(['b', 'a']);
});

test('a store in a newer format is refused and left as it is', async () => {
  const store = tapped();
  const { scheduler, runs } = rig({ store });
  await scheduler.schedule({ id: 'a', job: 'ok', after: 0 });
  await tamper(store, 'a', (_, meta) => ({ meta: { ...meta, format: 2 } }));
  store.commits = 0;
  for (const call of [() => scheduler.unschedule('a'), scheduler.list, scheduler.runDue, scheduler.start]) {
    await expect(call()).rejects.toMatchObject({ code: 'newer-format' });
  }
  expect([store.commits, runs]).toEqual([0, []]);
});

test.each([5, 20, 33, 47, 61, 95, 150])(
  'an outage of %i s hands no healthy run to another instance',
  async (seconds) => {
    const store = tapped();
    const owner = rig({ store });
    const { clock } = owner;
    await owner.scheduler.schedule({ id: 'a', job: 'wait', after: 0 });
    await owner.scheduler.start();
    const other = rig({ clock, store });
    await other.scheduler.start();
    await clock.advance('2s');
    store.fault = new Error('It is closed.');
    await clock.advance('3s');
    await owner.finish();
    await clock.advance((seconds - 3) * 1000);
    store.fault = undefined;
    await clock.advance('2m');
    expect([owner.runs.length, other.runs.length]).toEqual([1, 0]);
    expect((await other.scheduler.get('a'))?.lastRun).toMatchObject({ outcome: 'succeeded', attempt: 1 });
  },
);
