import { createScheduler, memoryStore, type Run } from 'misfire';
import { testClock } from 'misfire/testing';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { at, HOUR, MINUTE, rig, tab, tapped } from './rig.js';

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe('start and stop', () => {
  const orders = Array.from({ length: 16 }, (_, bits) =>
    [0, 1, 2, 3].map((bit) => (bits & (1 << bit) ? 'start' : 'stop')),
  );
  test.each(orders)('%s, %s, %s, %s: the last call wins', async (...calls) => {
    const { scheduler, clock, started } = rig();
    await scheduler.schedule({ job: 'ok', cron: '30 * * * *' });
    await Promise.all(calls.map((call) => scheduler[call]()));
    await clock.advance('2h');
    expect(started()).toEqual(calls[3] === 'start' ? ['09:30', '10:30'] : []);
  });

  test('a job may stop its scheduler, and what had not started costs no attempt', async () => {
    const store = tapped();
    const { scheduler, clock, runs } = rig({ store, jobs: { stop: (run) => run.attempt === 1 && scheduler.stop() } });
    await scheduler.scheduleMany([
      { id: 'a', job: 'stop', after: 0 },
      { id: 'b', job: 'ok', after: 0, recover: false },
    ]);
    await scheduler.start();
    await clock.advance('1s');
    expect([runs.length, runs[0].signal.aborted, store.closes]).toEqual([1, true, 1]);
    await scheduler.runDue();
    expect(runs.slice(1)).toMatchObject([
      { scheduleId: 'a', attempt: 2 },
      { scheduleId: 'b', attempt: 1 },
    ]);
  });

  test('stop ends a runDue, and hands its runs to another instance at once', async () => {
    const [clock, store] = [testClock(at('09:00')), memoryStore()];
    const [first, second] = [tab(clock, store), tab(clock, store)];
    await first.scheduler.schedule({ job: 'wait', after: 0 });
    const due = first.scheduler.runDue();
    await clock.advance(0);
    await second.scheduler.start();
    await first.scheduler.stop();
    await due;
    await clock.advance(0);
    expect([first.runs, second.runs]).toMatchObject([[{ attempt: 1 }], [{ attempt: 2 }]]);
  });
});

describe('runDue', () => {
  test('waits for its attempts, and leaves what comes due meanwhile', async () => {
    const { scheduler, clock, ids, finish } = rig();
    await scheduler.scheduleMany([
      { id: 'a', job: 'wait', after: 0 },
      { id: 'b', job: 'ok', after: '1m' },
      { id: 'c', job: 'ok', after: '2m', priority: 1 },
    ]);
    const done = vi.fn();
    void scheduler.runDue().then(done);
    await clock.advance('5m');
    expect(done).not.toHaveBeenCalled();
    await finish();
    expect(done).toHaveBeenCalledWith({ wakeAt: at('09:05') });
    expect(ids()).toEqual(['a']);
  });

  test('starts nothing once its signal has aborted', async () => {
    const { scheduler, runs } = rig();
    await scheduler.schedule({ job: 'ok', after: 0 });
    expect([await scheduler.runDue({ signal: AbortSignal.abort() }), runs]).toEqual([{ wakeAt: at('09:00') }, []]);
  });

  test('never names a time in the past', async () => {
    const { scheduler } = rig();
    await scheduler.schedule({ job: 'ok', after: 0, priority: 1 });
    expect(await scheduler.runDue({ signal: AbortSignal.abort() })).toEqual({ wakeAt: at('09:00') });
  });

  test('from many instances at once starts each run once', async () => {
    const [clock, store] = [testClock(at('09:00')), memoryStore()];
    const tabs = [1, 2, 3].map(() => tab(clock, store));
    await tabs[0].scheduler.scheduleMany(Array.from({ length: 300 }, () => ({ job: 'ok', after: 0 })));
    await Promise.all(tabs.flatMap(({ scheduler }) => [scheduler.runDue(), scheduler.runDue()]));
    const ids = tabs.flatMap((one) => one.ids());
    expect([ids.length, new Set(ids).size, tabs.every(({ runs }) => runs.length > 0)]).toEqual([300, 300, true]);
  });

  test('writes nothing to an empty store', async () => {
    const store = tapped();
    expect([await rig({ store }).scheduler.runDue(), store.commits]).toEqual([{ wakeAt: null }, 0]);
  });
});

describe('events', () => {
  test('change reaches other instances, started or not', async () => {
    const first = rig();
    const second = rig({ store: first.store, clock: first.clock });
    await first.scheduler.schedule({ id: 'a', job: 'ok', after: '1h' });
    await first.scheduler.schedule({ id: 'a', job: 'ok', after: '1h' });
    expect([first.changes, second.changes]).toEqual([[{ ids: ['a'] }], [{ ids: ['a'] }]]);
  });

  test('a throwing listener harms nothing, and an unheard error is logged', async () => {
    const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
    const scheduler = createScheduler({
      store: memoryStore(),
      jobs: { ok: () => 7, fail: () => Promise.reject(new Error('No.')) },
    });
    const results: unknown[] = [];
    scheduler.on('attempt-start', () => Promise.reject(new Error('Listener.')));
    scheduler.on('attempt-end', () => JSON.parse('{'));
    scheduler.on('attempt-end', ({ result }) => results.push(result));
    scheduler.on('attempt-end', () => results.push('unsubscribed'))();
    await scheduler.scheduleMany([
      { job: 'ok', after: 0 },
      { job: 'fail', after: 0, recover: false },
    ]);
    await scheduler.runDue();
    expect(results).toEqual([7, undefined]);
    expect(logged).toHaveBeenCalledWith(expect.objectContaining({ code: 'run-failed' }));
  });
});

describe('the default clock, under fake timers', () => {
  async function started() {
    const store = tapped();
    const runs: Run[] = [];
    const gaps: object[] = [];
    const scheduler = createScheduler({ store, jobs: { note: async (run: Run) => runs.push(run) } });
    vi.useFakeTimers({ now: at('09:00') });
    scheduler.on('gap', (gap) => gaps.push(gap));
    await scheduler.scheduleMany(['a', 'b'].map((id) => ({ id, job: 'note', cron: '30 * * * *', misfire: 'run-all' })));
    await scheduler.start();
    return { scheduler, store, runs, gaps };
  }

  test('runs on time with one timer, and stops with none', async () => {
    const { scheduler, runs, gaps } = await started();
    await vi.advanceTimersByTimeAsync(HOUR);
    expect([runs.map(({ startedAt }) => startedAt), gaps, vi.getTimerCount()]).toEqual([
      [at('09:30'), at('09:30')],
      [],
      1,
    ]);
    await scheduler.stop();
    expect(vi.getTimerCount()).toBe(0);
  });

  test('counts timeouts even if `performance` is left real', async () => {
    vi.useFakeTimers({ now: at('09:00'), toFake: ['Date', 'setTimeout', 'clearTimeout'] });
    const scheduler = createScheduler({ store: memoryStore(), jobs: { hang: () => new Promise(() => {}) } });
    await scheduler.schedule({ id: 'a', job: 'hang', after: 0, timeout: '30s' });
    await scheduler.start();
    await vi.advanceTimersByTimeAsync(29_000);
    expect((await scheduler.get('a'))?.running).toBe(true);
    await vi.advanceTimersByTimeAsync(3000);
    expect((await scheduler.get('a'))?.lastRun?.outcome).toBe('timed-out');
    await scheduler.stop();
  });

  test("does not charge a timeout for a neighbour's earlier work", async () => {
    vi.useFakeTimers({ now: at('09:00') });
    const jobs = {
      crunch: () => void vi.advanceTimersByTime(600),
      nap: () => new Promise((resolve) => setTimeout(resolve, 100)),
    };
    const scheduler = createScheduler({ store: memoryStore(), jobs });
    await scheduler.schedule({ job: 'crunch', after: 0, priority: 1 });
    await scheduler.schedule({ id: 'a', job: 'nap', after: 0, timeout: 500 });
    await scheduler.start();
    await vi.advanceTimersByTimeAsync(2000);
    await vi.waitFor(async () =>
      expect((await scheduler.get('a'))?.lastRun).toMatchObject({ outcome: 'succeeded', attempt: 1 }),
    );
    await scheduler.stop();
  });

  test('catches up within a second of a jump', async () => {
    const { runs, gaps } = await started();
    vi.setSystemTime(at('17:00'));
    await vi.advanceTimersByTimeAsync(1000);
    expect([runs.length, gaps]).toEqual([16, [{ from: at('09:00:01'), to: at('17:00:01'), cause: 'suspend' }]]);
  });

  test('idles on two transactions a minute', async () => {
    const { store } = await started();
    store.transactions = 0;
    await vi.advanceTimersByTimeAsync(10 * MINUTE);
    expect(store.transactions).toBe(20);
  });
});
