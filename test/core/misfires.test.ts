import { describe, expect, test } from 'vitest';
import { at, DAY, HOUR, MINUTE, rig, SECOND, tapped } from './rig.js';

describe('the cause of a misfire', () => {
  test('is down after a gap, and the stand-in says what it stands for', async () => {
    const { scheduler, clock, misfires, runs } = rig();
    await scheduler.schedule({ id: 'a', job: 'ok', cron: '30 * * * *' });
    await scheduler.start();
    await clock.sleep('3h');
    const missed = { count: 3, firstAt: at('09:30'), lastAt: at('11:30') };
    expect(misfires).toEqual([{ scheduleId: 'a', instruction: 'run-once', missed, cause: 'down' }]);
    expect(runs).toMatchObject([{ scheduledAt: at('12:00'), missed }]);
  });

  test.each([
    ['no slot was free', 1, { id: 'b', job: 'ok', after: '1m' }],
    ['its previous run was still going', 10, { id: 'a', job: 'wait', every: '2m' }],
  ])('is busy when %s', async (_, concurrency, spec) => {
    const { scheduler, clock, misfires, finish } = rig({ concurrency });
    await scheduler.schedule({ id: 'a', job: 'wait', every: 'every' in spec ? spec.every : '1h' });
    await scheduler.schedule(spec);
    await scheduler.start();
    await clock.advance('5m');
    expect(misfires).toEqual([]);
    await finish();
    expect(misfires).toMatchObject([{ scheduleId: spec.id, cause: 'busy' }]);
  });

  test('is past for a time that was over when declared', async () => {
    const { scheduler, misfires } = rig();
    await scheduler.schedule({ job: 'ok', at: at('08:00') });
    await scheduler.runDue();
    expect(misfires).toMatchObject([{ instruction: 'now-with-remaining-count', cause: 'past' }]);
  });
});

test('a 5 s poll that was frozen for 55 s runs once', async () => {
  const { scheduler, clock, runs } = rig();
  await scheduler.schedule({ job: 'ok', every: '5s' });
  await scheduler.start();
  await clock.sleep('55s');
  expect(runs).toHaveLength(2);
});

test("the scheduler's threshold holds unless the schedule has its own", async () => {
  const { scheduler, clock, ids } = rig({ misfireThreshold: '10m' });
  await scheduler.schedule({ id: 'lenient', job: 'ok', after: '1m', misfire: 'skip' });
  await scheduler.schedule({ id: 'strict', job: 'ok', after: '1m', misfire: 'skip', misfireThreshold: '5m' });
  await clock.sleep('6m');
  await scheduler.runDue();
  expect(ids()).toEqual(['lenient']);
});

describe('a run-all backlog', () => {
  test('is reported once, and survives a restart half way', async () => {
    const halfWay = new AbortController();
    const first = rig({ jobs: { count: () => first.runs.length === 30 && halfWay.abort() } });
    await first.scheduler.schedule({ id: 'a', job: 'count', every: '1m', misfire: 'run-all' });
    await first.clock.sleep('99m');
    await first.scheduler.runDue({ signal: halfWay.signal });
    await first.scheduler.stop();
    expect(first.runs).toHaveLength(30);

    const second = rig({ store: first.store, clock: first.clock, jobs: { count() {} } });
    await second.scheduler.runDue();
    expect([...first.runs, ...second.runs].map((run) => run.scheduledAt)).toEqual(
      Array.from({ length: 100 }, (_, index) => at('09:00') + index * MINUTE),
    );
    expect([...first.misfires, ...second.misfires]).toMatchObject([{ instruction: 'run-all', missed: { count: 100 } }]);
  });

  test.each(['start', 'runDue'] as const)('starves no other schedule under %s', async (drive) => {
    const { scheduler, clock, ids } = rig({ concurrency: 1 });
    await scheduler.schedule({ id: 'a', job: 'ok', every: '1m', misfire: 'run-all' });
    await scheduler.schedule({ id: 'b', job: 'ok', every: '1m', misfire: 'run-all' });
    await scheduler.schedule({ id: 'c', job: 'ok', after: '50m' });
    await clock.sleep('1h');
    await scheduler[drive]();
    await clock.advance(0);
    expect(ids().slice(0, 7).join('')).toBe('abcabab');
  });

  test('of ten years of seconds is a cursor', async () => {
    const enough = new AbortController();
    const store = tapped();
    const { scheduler, clock, runs } = rig({ store, jobs: { count: () => runs.length === 5 && enough.abort() } });
    await scheduler.schedule({ id: 'a', job: 'count', cron: '* * * * * *', misfire: 'run-all' });
    await clock.sleep(3650 * DAY);
    await scheduler.runDue({ signal: enough.signal });
    expect((await scheduler.get('a'))?.nextAt).toBe(at('09:00') + 5 * SECOND);
    await store.transact(function* () {
      expect(JSON.stringify(yield [{ type: 'scan', afterId: '', group: null, limit: 9 }]).length).toBeLessThan(1000);
      return { put: [], remove: [], notes: [] };
    });
  });
});

describe.each([
  { every: '1s' },
  { every: '1s', count: 1e9 },
  { cron: '* * * * * *', timeZone: 'Europe/Berlin' },
  { cron: '* * * * * *', count: 1e9 },
  { every: '1s', window: { from: '00:00', to: '23:00' } },
  { every: '1s', exclude: [{ weekdays: ['sun'] }] },
])('ten years of %o', (timing) => {
  const restarting =
    'cron' in timing || 'window' in timing ? [] : ['now-with-existing-count', 'now-with-remaining-count'];
  test.each(['run-once', 'skip', 'next-with-remaining-count', ...restarting])(
    'are one step under %s',
    async (misfire) => {
      const { scheduler, clock, runs, misfires } = rig();
      await scheduler.schedule({ id: 'a', job: 'ok', misfire, ...timing } as never);
      await clock.sleep(3654 * DAY);
      expect(await scheduler.runDue()).toEqual({ wakeAt: clock.now() + SECOND });
      expect(runs).toHaveLength(/once|now/.test(misfire) ? 1 : 0);
      expect(misfires).toMatchObject([{ missed: { firstAt: at('09:00'), lastAt: clock.now() } }]);
      expect(misfires[0].missed.count).toBeGreaterThanOrEqual(1000);
    },
  );
});

test('thousands of skipped schedules do not hide a due one behind them', async () => {
  const { scheduler, clock, ids, misfires } = rig();
  await scheduler.scheduleMany(
    Array.from({ length: 3000 }, () => ({ job: 'ok', after: '1m', misfire: 'skip' as const })),
  );
  await scheduler.schedule({ id: 'last', job: 'ok', after: '2m' });
  await clock.sleep(HOUR);
  expect(await scheduler.runDue()).toEqual({ wakeAt: null });
  expect(ids()).toEqual(['last']);
  expect(misfires).toHaveLength(3001);
});
