import { memoryStore } from 'misfire';
import { testClock } from 'misfire/testing';
import { describe, expect, test } from 'vitest';
import { at, DAY, HOUR, hhmm, iso, MINUTE, rig, tab } from './rig.js';

describe('a gap', () => {
  test('is a sleep of 5 s or more', async () => {
    const { scheduler, clock, gaps } = rig();
    await scheduler.start();
    await clock.advance('1h');
    await clock.sleep(4999);
    await clock.advance(55_001);
    await clock.sleep('8h');
    expect(gaps).toEqual([{ from: at('10:01'), to: at('18:01'), cause: 'suspend' }]);
    expect(await scheduler.history()).toEqual([{ type: 'gap', ...gaps[0] }]);
  });

  test('is the time between two starts, even if the app declares before it listens', async () => {
    const first = rig();
    await first.scheduler.start();
    await first.clock.advance('10m');
    await first.scheduler.stop();
    await first.clock.advance('3h');
    const second = rig({ store: first.store, clock: first.clock });
    await second.scheduler.schedule({ job: 'ok', every: '1h' });
    expect(second.gaps).toEqual([]);
    await second.scheduler.start();
    expect([first.gaps, second.gaps]).toEqual([[], [{ from: at('09:10'), to: at('12:10'), cause: 'restart' }]]);
  });

  test('is raised by each instance that slept, and logged once', async () => {
    const [clock, store] = [testClock(at('09:00')), memoryStore()];
    const tabs = [tab(clock, store), tab(clock, store)];
    for (const { scheduler } of tabs) await scheduler.start();
    for (const length of ['8h', '10s']) {
      await clock.sleep(length);
      await clock.advance('1m');
    }
    expect(tabs.map(({ gaps }) => gaps.map(({ from, to }) => to - from))).toEqual([
      [8 * HOUR, 10_000],
      [8 * HOUR, 10_000],
    ]);
    expect(await tabs[0].scheduler.history()).toHaveLength(2);
  });

  test('is not the time in which another instance was alive', async () => {
    const [clock, store] = [testClock(at('09:00')), memoryStore()];
    const [awake, frozen, late] = [tab(clock, store), tab(clock, store), tab(clock, store)];
    await awake.scheduler.start();
    await frozen.scheduler.start();
    frozen.freeze();
    await clock.advance('1h');
    await clock.advance('20s');
    await frozen.thaw();
    await clock.advance('20s');
    await late.scheduler.start();
    await clock.advance('1m');
    expect([awake.gaps, frozen.gaps, late.gaps, await awake.scheduler.history()]).toEqual([[], [], [], []]);
  });

  test('follows a crash, even one of a few seconds ago', async () => {
    const [clock, store] = [testClock(at('09:00')), memoryStore()];
    const [crashed, next] = [tab(clock, store), tab(clock, store)];
    await crashed.scheduler.start();
    crashed.freeze();
    await clock.advance('10s');
    await next.scheduler.start();
    await clock.advance('2s');
    expect(next.gaps).toEqual([{ from: at('09:00'), to: at('09:00:10'), cause: 'restart' }]);
  });

  test('neither times out the running job nor hands it over', async () => {
    const [clock, store] = [testClock(at('09:00')), memoryStore()];
    const [other, owner] = [tab(clock, store), tab(clock, store)];
    await owner.scheduler.schedule({ job: 'wait', after: 0, timeout: '1m' });
    await owner.scheduler.start();
    await other.scheduler.start();
    owner.freeze();
    await clock.sleep('8h');
    await clock.advance('10s');
    await owner.thaw();
    await clock.advance('30s');
    await owner.finish();
    expect([other.runs, owner.ends]).toMatchObject([[], [{ outcome: 'succeeded', attempt: 1 }]]);
  });
});

describe.each(['while started', 'between two starts'])('the clock going back %s', (when) => {
  /** Runs `spec` from 09:00 for `beforeMs`, sets the clock back, and gives the starts of the next `afterMs`. */
  async function stepBack(spec: object, beforeMs: number, stepMs: number, afterMs: number) {
    const first = rig();
    const { clock, store } = first;
    await first.scheduler.schedule({ id: 'a', job: 'ok', ...spec } as never);
    await first.scheduler.start();
    await clock.advance(beforeMs);
    const earlier = first.runs.length;
    if (when !== 'while started') await first.scheduler.stop();
    await clock.set(clock.now() - stepMs);
    const second = when === 'while started' ? first : rig({ clock, store });
    await second.scheduler.start();
    await clock.advance(afterMs);
    const runs = second.runs.slice(second === first ? earlier : 0);
    return { starts: runs.map((run) => hhmm(run.startedAt)), runs, gaps: second.gaps };
  }

  test('is a gap, and an interval keeps its rhythm', async () => {
    const { starts, gaps } = await stepBack({ every: '15m' }, 20 * MINUTE, HOUR, 30 * MINUTE);
    expect(starts).toEqual(['08:30', '08:45']);
    expect(gaps).toEqual([{ from: at('09:20'), to: at('08:20'), cause: 'clock-back' }]);
  });

  test.each([{ cron: '0 * * * *' }, { every: '1h', misfire: 'run-all' }])(
    'by under 3 hours repeats nothing of %o',
    async (spec) => {
      expect((await stepBack(spec, 130 * MINUTE, 2 * HOUR, 3 * HOUR)).starts).toEqual(['12:00']);
    },
  );

  test('by 3 hours is a correction, though never to before a given start', async () => {
    expect((await stepBack({ cron: '0 * * * *' }, 10 * MINUTE, 3 * HOUR, HOUR)).starts).toEqual(['07:00']);
    expect(
      (await stepBack({ cron: '0 * * * *', startAt: at('08:00'), misfire: 'skip' }, 10 * MINUTE, 3 * HOUR, 2 * HOUR))
        .starts,
    ).toEqual(['08:00']);
  });

  test('delays neither `after` nor a retry, and does not move `at`', async () => {
    expect((await stepBack({ after: '10m' }, 4 * MINUTE, HOUR, 2 * HOUR)).starts).toEqual(['08:10']);
    expect(
      (await stepBack({ job: 'fail', after: 0, retry: { attempts: 2, delay: '10m' } }, 4 * MINUTE, HOUR, 2 * HOUR))
        .starts,
    ).toEqual(['08:10']);
    expect((await stepBack({ at: at('09:10') }, 4 * MINUTE, 5 * HOUR, 6 * HOUR)).starts).toEqual(['09:10']);
  });

  test('does not start a prioritised schedule early', async () => {
    expect((await stepBack({ cron: '30 9 * * *', priority: 1 }, 10 * MINUTE, HOUR, 2 * HOUR)).starts).toEqual([
      '09:30',
    ]);
  });
});

test.each([
  [{ cron: '0 12 * * *' }, ['2027-01-04T12:00', '2027-01-05T12:00']],
  [{ every: '1d', startAt: at('12:00') }, ['2027-01-04T12:00', '2027-01-05T12:00']],
  [
    { every: '1d', startAt: at('12:00'), misfire: 'run-all', expireAfter: '1d' },
    ['2027-01-04T12:00', '2027-01-05T12:00'],
  ],
  [{ every: '6h', window: { from: '12:00', to: '13:00' } }, ['2027-01-04T12:00', '2027-01-05T12:00']],
  [{ cron: '0 12 * * TUE' }, ['2027-01-05T12:00']],
  [{ every: '168h', startAt: at('2026-12-29T12:00Z'), misfire: 'skip' }, ['2027-01-05T12:00']],
  [{ every: '20h' }, ['2027-01-05T05:00', '2027-01-06T01:00']],
])('a clock set a month ahead and corrected leaves %o on the right day', async (spec, expected) => {
  const { scheduler, clock, runs } = rig();
  await scheduler.schedule({ job: 'ok', ...spec } as never);
  await scheduler.start();
  await clock.set(clock.now() + 31 * DAY);
  await clock.advance('5m');
  await clock.set(at('09:05'));
  const earlier = runs.length;
  await clock.advance('2d');
  expect(runs.slice(earlier).map((run) => iso(run.startedAt))).toEqual(expected);
});

test('two instances adjust to one step back once', async () => {
  const [clock, store] = [testClock(at('09:00')), memoryStore()];
  const tabs = [tab(clock, store), tab(clock, store)];
  await tabs[0].scheduler.schedule({ id: 'a', job: 'ok', after: '5h' });
  for (const { scheduler } of tabs) await scheduler.start();
  await clock.set(at('08:00'));
  expect((await tabs[1].scheduler.get('a'))?.nextAt).toBe(at('13:00'));
});

test('a step back that lands in an ordinary gap does not lengthen `after`', async () => {
  const { scheduler, clock, started } = rig();
  await scheduler.schedule({ job: 'ok', after: '3h' });
  await scheduler.start();
  await clock.sleep('1h');
  await clock.advance('90m');
  await clock.set(at('09:30'));
  await clock.advance('3h');
  expect(started()).toEqual(['10:00']);
});

test('an idle instance does not apply an old step back to what was declared after it', async () => {
  const { scheduler: idle, clock, store } = rig();
  await idle.schedule({ job: 'ok', at: at('23:00') });
  await clock.advance('3h');
  await clock.set(at('11:00'));
  const { scheduler, started } = rig({ clock, store });
  await scheduler.schedule({ job: 'ok', after: '30m' });
  await scheduler.start();
  await idle.list();
  await clock.advance('1h');
  expect(started()).toEqual(['11:30']);
});

test('every instance raises a step back, and history has it once', async () => {
  const first = rig();
  const second = rig({ clock: first.clock, store: first.store });
  for (const { scheduler } of [first, second]) await scheduler.start();
  await first.clock.set(at('08:00'));
  const gap = { from: at('09:00'), to: at('08:00'), cause: 'clock-back' };
  expect([first.gaps, second.gaps, await first.scheduler.history()]).toEqual([[gap], [gap], [{ type: 'gap', ...gap }]]);
});

test('an instance abandoned on a clock that stands still does not pull the store back', async () => {
  const { scheduler: abandoned, store } = rig({ concurrency: 1 });
  await abandoned.schedule({ job: 'wait', every: '1m' });
  await abandoned.start();
  const { scheduler, clock, started } = rig({ store, clock: testClock(at('09:00:10')), jobs: { wait() {} } });
  await scheduler.start();
  await clock.advance('3m');
  expect(started()).toEqual(['09:00', '09:01', '09:02', '09:03']);
  expect(await scheduler.history()).not.toContainEqual(expect.objectContaining({ cause: 'clock-back' }));
});

test('one instance starting as another stops is no gap', async () => {
  const { scheduler: leaving, clock, store } = rig();
  await leaving.start();
  await clock.advance('20s');
  const { scheduler, gaps } = rig({ clock, store });
  await Promise.all([scheduler.start(), leaving.stop()]);
  await clock.advance('1m');
  expect(gaps).toEqual([]);
});
