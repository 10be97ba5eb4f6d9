import { memoryStore } from 'misfire';
import { testClock } from 'misfire/testing';
import { describe, expect, test } from 'vitest';
import { at, HOUR, rig, SECOND, tab } from './rig.js';

const offsets = (runs: { startedAt: number }[]) => runs.map(({ startedAt }) => (startedAt - at('09:00')) / SECOND);

describe('a run that fails', () => {
  test('is tried three times under one id, and then a one-off stays as failed', async () => {
    const { scheduler, clock, runs, ends, errors } = rig();
    await scheduler.schedule({ id: 'a', job: 'fail', after: 0 });
    await scheduler.start();
    await clock.advance(1);
    expect(await scheduler.get('a')).toMatchObject({ state: 'active', retryAt: at('09:00:10'), running: false });
    await clock.advance('1h');
    expect(offsets(runs)).toEqual([0, 10, 30]);
    expect(runs).toMatchObject([1, 2, 3].map((attempt) => ({ id: runs[0].id, attempt, scheduledAt: at('09:00') })));
    expect(ends.map(({ retryAt }) => retryAt)).toEqual([at('09:00:10'), at('09:00:30'), null]);
    expect(errors).toMatchObject([{ code: 'run-failed', cause: { message: 'It broke.' } }]);
    expect(await scheduler.get('a')).toMatchObject({ state: 'failed', lastRun: { error: { message: 'It broke.' } } });
  });

  test('holds later occurrences back, and a repeating schedule goes on', async () => {
    const { scheduler, clock, runs } = rig();
    await scheduler.schedule({ id: 'a', job: 'fail', every: '8s', retry: { attempts: 2 } });
    await scheduler.start();
    await clock.advance('10s');
    expect(runs.map(({ attempt, scheduledAt }) => [attempt, scheduledAt])).toEqual([
      [1, at('09:00')],
      [2, at('09:00')],
      [1, at('09:00:08')],
    ]);
  });

  test('is retried after a restart, without a misfire', async () => {
    const first = rig();
    await first.scheduler.schedule({ job: 'fail', after: 0, misfire: 'skip' });
    expect(await first.scheduler.runDue()).toEqual({ wakeAt: at('09:00:10') });
    await first.clock.sleep('1d');
    const second = rig({ store: first.store, clock: first.clock });
    await second.scheduler.runDue();
    expect([second.runs, second.misfires]).toMatchObject([[{ id: first.runs[0].id, attempt: 2 }], []]);
  });

  test('under run-all is retried through an outage, and loses no period', async () => {
    const done: number[] = [];
    const send = (run) =>
      clock.now() < at('14:00') ? Promise.reject(new Error('offline')) : done.push(run.scheduledAt);
    const { scheduler, clock } = rig({ jobs: { send } });
    await scheduler.schedule({ job: 'send', every: '1h', misfire: 'run-all' });
    await scheduler.start();
    await clock.advance('7h');
    expect(done).toEqual(Array.from({ length: 8 }, (_, hour) => at('09:00') + hour * HOUR));
  });

  test.each([
    [{ retryable: false }, {}, [0]],
    [{ retryAfterMs: 90 * SECOND }, {}, [0, 90, 180]],
    [{}, { retry: { attempts: 5, delay: '1s', maxDelay: '3s' } }, [0, 1, 3, 6, 9]],
    [{}, { recover: false }, [0]],
    [{}, { expireAfter: '20s' }, [0, 10]],
  ])('with %o and %o starts at %o s', async (fields, options, expected) => {
    const { scheduler, clock, runs } = rig({
      jobs: { fail: () => Promise.reject(Object.assign(new Error('No.'), fields)) },
    });
    await scheduler.schedule({ job: 'fail', after: 0, ...options });
    await scheduler.start();
    await clock.advance('1h');
    expect(offsets(runs)).toEqual(expected);
  });

  const hostile = new Proxy({}, { get: (_, key) => (key === 'then' ? undefined : expect.unreachable()) });
  test.each([[undefined], [null], ['text'], [Symbol('symbol')], [10n], [Object.create(null)], [hostile]])(
    'by throwing oddity %# is recorded',
    async (thrown) => {
      const { scheduler } = rig({ jobs: { fail: () => Promise.reject(thrown) } });
      await scheduler.schedule({ id: 'a', job: 'fail', after: 0, retry: { attempts: 1 } });
      await scheduler.runDue();
      expect(await scheduler.get('a')).toMatchObject({
        state: 'failed',
        lastRun: { error: { message: expect.any(String) } },
      });
    },
  );
});

test('a timeout aborts the signal, frees the slot, and refuses the late result', async () => {
  const { scheduler, clock, runs, ends, finish } = rig({ concurrency: 1 });
  await scheduler.schedule({ id: 'a', job: 'wait', after: 0, timeout: '30s', retry: { attempts: 1 } });
  await scheduler.schedule({ id: 'b', job: 'ok', after: 0 });
  await scheduler.start();
  await clock.advance('30s');
  await finish();
  expect(runs[0].signal.reason).toMatchObject({ code: 'timed-out' });
  expect(ends).toMatchObject([{ outcome: 'timed-out' }, { scheduleId: 'b', startedAt: at('09:00:30') }]);
  expect((await scheduler.get('a'))?.state).toBe('failed');
});

describe('an interrupted run', () => {
  test('is made again however often the instance stops, at no cost in attempts', async () => {
    const { scheduler, runs, finish, errors } = rig();
    await scheduler.schedule({ id: 'a', job: 'wait', after: 0, retry: { attempts: 1 } });
    for (let stops = 0; stops < 7; stops++) {
      await scheduler.start();
      await scheduler.stop();
      await finish();
    }
    await scheduler.start();
    await finish();
    expect(runs.map(({ id, signal }) => [id, signal.aborted])).toEqual(runs.map((_, index) => [runs[0].id, index < 7]));
    expect([await scheduler.get('a'), errors]).toMatchObject([{ state: 'finished', lastRun: { attempt: 8 } }, []]);
  });

  test('fails without `recover`', async () => {
    const { scheduler, runs } = rig();
    await scheduler.schedule({ id: 'a', job: 'wait', after: 0, recover: false });
    await scheduler.start();
    await scheduler.stop();
    await scheduler.runDue();
    expect([runs.length, (await scheduler.get('a'))?.state]).toEqual([1, 'failed']);
  });

  test('is taken from a frozen owner within a minute, whose outcome is then refused', async () => {
    const [clock, store] = [testClock(at('09:00')), memoryStore()];
    const [owner, other] = [tab(clock, store), tab(clock, store)];
    await owner.scheduler.schedule({ id: 'a', job: 'wait', after: 0 });
    await owner.scheduler.start();
    await other.scheduler.start();
    await clock.advance('5m');
    expect(other.runs).toEqual([]);
    owner.freeze();
    await clock.advance('1m');
    expect(other.runs).toMatchObject([{ id: owner.runs[0].id, attempt: 2 }]);
    await owner.finish();
    expect(owner.ends).toMatchObject([{ outcome: 'interrupted' }]);
    expect(await other.scheduler.get('a')).toMatchObject({ running: true });
    await other.finish();
    expect(await other.scheduler.history()).toMatchObject([
      { attempt: 2, outcome: 'succeeded' },
      { attempt: 1, outcome: 'interrupted' },
    ]);
  });

  test('is recovered by instances that only call runDue', async () => {
    const [clock, store] = [testClock(at('09:00')), memoryStore()];
    const owner = tab(clock, store);
    await owner.scheduler.schedule({ job: 'wait', after: 0 });
    await owner.scheduler.start();
    owner.freeze();
    const attempts: number[] = [];
    for (let wakeAt: number | null = clock.now(); wakeAt !== null; ) {
      await clock.advance(wakeAt - clock.now());
      ({ wakeAt } = await rig({
        clock,
        store,
        jobs: { wait: (run) => attempts.push(run.attempt) },
      }).scheduler.runDue());
    }
    expect(attempts).toEqual([2]);
    expect(clock.now()).toBeLessThanOrEqual(at('09:01'));
  });

  test('that kills its host is run alone, and fails on its fifth death without its neighbour', async () => {
    const [clock, store] = [testClock(at('09:00')), memoryStore()];
    const lives: string[] = [];
    for (let life = 0; life < 6; life++) {
      let isDead = false;
      const kill = () => ((isDead = true), host.freeze(), new Promise(() => {}));
      const neighbour = () => new Promise<void>((resolve) => clock.setTimer(() => isDead || resolve(), SECOND));
      const host = tab(clock, store, { jobs: { kill, neighbour } });
      await host.scheduler.scheduleMany(['neighbour', 'kill'].map((job) => ({ id: job, job, at: at('09:00') })));
      await host.scheduler.start();
      await clock.advance('2m');
      lives.push(host.ids().join());
      if (!isDead) expect((await host.scheduler.list()).map(({ state }) => state)).toEqual(['failed', 'finished']);
    }
    expect(lives.slice(0, 2)).toEqual(['neighbour,kill', 'neighbour,kill']);
    expect(lives.join().match(/kill/g)).toHaveLength(5);
    expect(lives.join().match(/neighbour/g)).toHaveLength(3);
  });
});

test('a claim that was taken over while its commit hung is not started', async () => {
  const { scheduler: heir, clock, store, runs } = rig();
  await heir.schedule({ job: 'ok', after: 0 });
  let thaw!: () => void;
  const thawed = new Promise<void>((resolve) => (thaw = resolve));
  const { hold: _, ...unheld } = clock;
  const frozen = rig({
    clock: unheld,
    store: { ...store, transact: (begin) => store.transact(begin).then(() => thawed) },
  });
  const pass = frozen.scheduler.runDue();
  await clock.advance('1s');
  await heir.start();
  await clock.advance('1m');
  thaw();
  await pass;
  expect([runs.map(({ attempt }) => attempt), frozen.runs]).toEqual([[2], []]);
});

test('an attempt is reported under the job that it ran', async () => {
  const { scheduler, finish, ends } = rig();
  await scheduler.schedule({ id: 'a', job: 'wait', every: '1h' });
  await scheduler.start();
  await scheduler.schedule({ id: 'a', job: 'ok', every: '1h' });
  await finish();
  expect(ends).toMatchObject([{ job: 'wait' }]);
});
