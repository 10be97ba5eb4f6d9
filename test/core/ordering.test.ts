import { createScheduler } from 'misfire';
import { describe, expect, test } from 'vitest';
import { at, MINUTE, rig, tapped } from './rig.js';

describe('requires', () => {
  test('holds a run back at no cost, and asks again with a backoff', async () => {
    let [signedIn, asked] = [false, 0];
    const { scheduler, clock, runs, misfires } = rig({ conditions: { signedIn: () => (asked++, signedIn) } });
    await scheduler.schedule({ id: 'a', job: 'ok', after: '1m', requires: ['signedIn'] });
    await scheduler.start();
    expect((await scheduler.get('a'))?.blockedBy).toEqual([]);
    await clock.advance('1h');
    expect((await scheduler.get('a'))?.blockedBy).toEqual(['signedIn']);
    expect(asked).toBeLessThan(130);
    signedIn = true;
    await clock.advance('30s');
    expect([runs, misfires]).toMatchObject([[{ attempt: 1 }], [{ cause: 'blocked' }]]);
  });

  test('keeps thousands of blocked schedules out of the way', async () => {
    const store = tapped();
    const { scheduler, ids } = rig({ store, conditions: { never: () => false } });
    await scheduler.scheduleMany(Array.from({ length: 5000 }, () => ({ job: 'ok', after: 0, requires: ['never'] })));
    await scheduler.schedule({ id: 'free', job: 'ok', after: 0 });
    store.rowsRead = 0;
    expect(await scheduler.runDue()).toEqual({ wakeAt: at('09:00:01') });
    expect(ids()).toEqual(['free']);
    expect(store.rowsRead).toBeLessThan(10);
  });

  test.each([() => JSON.parse('{'), async () => true])(
    'takes a broken condition as unmet, and says so once',
    async (broken) => {
      const { scheduler, clock, runs, errors } = rig({ conditions: { broken } });
      await scheduler.schedule({ job: 'ok', after: 0, requires: ['broken'] });
      await scheduler.start();
      await clock.advance('5m');
      expect([runs, errors]).toMatchObject([[], [{ code: 'condition-failed' }]]);
    },
  );

  test('refuses a name that is no condition', async () => {
    const { scheduler } = rig({ conditions: { signedIn: () => true } });
    await expect(scheduler.schedule({ job: 'ok', after: 0, requires: ['signedin'] })).rejects.toThrow(
      'Did you mean signedIn?',
    );
  });
});

test.each([0, 5])(
  'a job that this instance lacks is kept, raises one error and wakes nobody (priority %i)',
  async (priority) => {
    const { scheduler, clock, store, errors, ids } = rig();
    const newer = createScheduler({ store, clock, jobs: { added() {} } });
    await newer.scheduleMany(['x', 'y'].map((id) => ({ id, job: 'added', every: '1m', priority })));
    await scheduler.schedule({ id: 'z', job: 'ok', after: 0 });
    expect([await scheduler.runDue(), await scheduler.runDue()]).toEqual([{ wakeAt: null }, { wakeAt: null }]);
    expect([ids(), errors]).toMatchObject([['z'], [{ code: 'unknown-job' }]]);
    expect(await newer.runDue()).toEqual({ wakeAt: at('09:01') });
  },
);

test('higher priority starts first however many are due, and equals go by time', async () => {
  const { scheduler, clock, runs } = rig({ concurrency: 3, jobs: { other() {} } });
  const specs = Array.from({ length: 900 }, (_, index) => ({
    job: index % 2 ? 'ok' : 'other',
    after: index,
    priority: ((index * 7) % 5) - 2,
  }));
  await scheduler.scheduleMany(specs.map((spec) => ({ ...spec, data: spec })));
  await clock.sleep('5s');
  await scheduler.runDue();
  expect(runs.map(({ data }) => data)).toEqual([...specs].sort((a, b) => b.priority - a.priority));
});

test('no more than `concurrency` run or are claimed at once', async () => {
  const { scheduler, runs, finish } = rig({ concurrency: 3 });
  await scheduler.scheduleMany(Array.from({ length: 8 }, () => ({ job: 'wait', after: 0 })));
  await scheduler.start();
  expect((await scheduler.list()).filter(({ running }) => running)).toHaveLength(3);
  await finish();
  expect(runs).toHaveLength(4);
});

test("with overlap 'allow', runs start in order without waiting", async () => {
  const { scheduler, clock, scheduled, finish } = rig({ concurrency: 4 });
  await scheduler.schedule({ job: 'wait', every: '1m', overlap: 'allow', misfire: 'run-all' });
  await scheduler.start();
  await clock.advance('1m');
  expect(scheduled()).toEqual(['09:00', '09:01']);
  await clock.sleep('5m');
  await finish();
  expect(scheduled()).toEqual(['09:00', '09:01', '09:02', '09:03', '09:04']);
});

describe('jitter', () => {
  test('delays each run by up to its length, which is not lateness', async () => {
    const { scheduler, clock, runs, misfires } = rig();
    await scheduler.schedule({ job: 'ok', every: '1h', jitter: '10m', misfire: 'skip', count: 50 });
    await scheduler.start();
    await clock.advance('50h');
    const delays = runs.map(({ startedAt, scheduledAt }) => startedAt - scheduledAt);
    expect([runs.length, misfires]).toEqual([50, []]);
    expect(delays.every((delay) => delay >= 0 && delay <= 10 * MINUTE)).toBe(true);
    expect(new Set(delays).size).toBeGreaterThan(40);
  });

  test('delays a catch-up too, and short launches do not restart it', async () => {
    const { scheduler, clock, store, runs } = rig();
    await scheduler.scheduleMany(Array.from({ length: 20 }, () => ({ job: 'ok', after: '1m', jitter: '10m' })));
    await clock.sleep('1d');
    const { wakeAt } = await scheduler.runDue();
    expect(await rig({ clock, store }).scheduler.runDue()).toEqual({ wakeAt });
    expect(runs.length).toBeLessThan(3);
    await scheduler.start();
    await clock.advance('10m');
    expect(runs).toHaveLength(20);
  });
});
