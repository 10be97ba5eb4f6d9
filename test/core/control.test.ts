import { describe, expect, test } from 'vitest';
import { at, rig } from './rig.js';

describe('pause and resume', () => {
  async function pausedFor(spec: object, misfire?: 'run-all' | 'run-once') {
    const made = rig();
    await made.scheduler.schedule({ id: 'a', job: 'ok', ...spec } as never);
    await made.scheduler.start();
    await made.clock.advance('10m');
    expect([await made.scheduler.pause('a'), await made.scheduler.pause('a')]).toEqual([1, 0]);
    await made.clock.advance('2h');
    expect([await made.scheduler.resume('a', { misfire }), await made.scheduler.resume('a')]).toEqual([1, 0]);
    await made.clock.advance('1h');
    return made;
  }

  test.each([undefined, 'run-all'])('skip the pause of a schedule under %s', async (misfire) => {
    const { started, misfires } = await pausedFor({ every: '1h', misfire });
    expect(started()).toEqual(['09:00', '12:00']);
    expect(misfires).toMatchObject([{ instruction: 'skip', cause: 'paused', missed: { count: 2 } }]);
  });

  test('replay the pause when asked', async () => {
    expect((await pausedFor({ every: '1h' }, 'run-all')).scheduled()).toEqual(['09:00', '10:00', '11:00', '12:00']);
    expect((await pausedFor({ every: '1h' }, 'run-once')).scheduled()).toEqual(['09:00', '11:10', '12:00']);
  });

  test('leave a one-off to its own instruction', async () => {
    const { started, misfires } = await pausedFor({ after: '1h' });
    expect([started(), misfires]).toMatchObject([['11:10'], [{ cause: 'paused' }]]);
    expect((await pausedFor({ after: '1h', misfire: 'skip' })).runs).toEqual([]);
  });

  test('keep a run-all backlog from before the pause', async () => {
    const { scheduler, clock, scheduled } = rig();
    await scheduler.schedule({ id: 'a', job: 'ok', every: '1h', misfire: 'run-all' });
    await clock.sleep('90m');
    await scheduler.pause('a');
    await clock.sleep('2h');
    await scheduler.resume('a');
    await scheduler.start();
    await clock.advance('1h');
    expect(scheduled()).toEqual(['09:00', '10:00', '13:00']);
  });

  test('let a running attempt finish, and hold a retry', async () => {
    const { scheduler, clock, ends, finish, started } = rig();
    await scheduler.scheduleMany(['wait', 'fail'].map((job) => ({ id: job, job, after: 0, retry: { attempts: 2 } })));
    await scheduler.start();
    expect(await scheduler.pause({ all: true })).toBe(2);
    await finish();
    await clock.advance('1h');
    await scheduler.resume({ state: 'paused' });
    await clock.advance(0);
    expect(started()).toEqual(['09:00', '09:00', '10:00']);
    expect(ends.map(({ outcome }) => outcome)).toEqual(['failed', 'succeeded', 'failed']);
  });

  test.each([
    [{ every: '20s', misfire: 'run-all' }, '30s', ['09:00:00', '09:00:20']],
    [{ every: '1h', misfire: 'run-once' }, '10m', ['09:15:00']],
    [{ every: '1h', misfire: 'run-once' }, '1s', []],
  ] as const)('leave to %o what it missed in the %s before the pause', async (spec, before, expected) => {
    const { scheduler, clock, runs } = rig();
    await scheduler.schedule({ id: 'a', job: 'ok', ...spec });
    await clock.advance(before);
    await scheduler.pause('a');
    await clock.advance('5m');
    await scheduler.resume('a');
    await scheduler.runDue();
    expect(runs.map((run) => new Date(run.scheduledAt).toISOString().slice(11, 19))).toEqual(expected);
  });

  test('hold no retry of a schedule that ended while paused', async () => {
    const { scheduler, clock, finish, runs } = rig();
    await scheduler.schedule({ id: 'a', job: 'wait', after: 0 });
    await scheduler.start();
    await scheduler.pause('a');
    await finish();
    await scheduler.runNow('a');
    await clock.advance(0);
    await scheduler.stop();
    await scheduler.start();
    expect(runs.map(({ attempt }) => attempt)).toEqual([1, 1, 2]);
  });

  test.each(['1m', '2h'])('change nothing if one schedule cannot take the instruction, %s later', async (later) => {
    const { scheduler, clock } = rig();
    await scheduler.scheduleMany([
      { id: 'a', job: 'ok', every: '1h' },
      { id: 'b', job: 'ok', cron: '30 * * * *' },
    ]);
    await scheduler.pause({ all: true });
    await clock.advance(later);
    await expect(scheduler.resume({ all: true }, { misfire: 'fire-now' })).rejects.toMatchObject({
      code: 'invalid-input',
    });
    expect(await scheduler.list({ state: 'paused' })).toHaveLength(2);
  });
});

describe('unschedule', () => {
  test('aborts the running attempt, whose outcome does not touch a new schedule of that id', async () => {
    const { scheduler, runs, ends, finish } = rig();
    await scheduler.schedule({ id: 'a', job: 'wait', after: 0 });
    await scheduler.start();
    expect(await scheduler.unschedule('a')).toBe(1);
    expect(runs[0].signal.aborted).toBe(true);
    await scheduler.schedule({ id: 'a', job: 'wait', after: '1h' });
    await finish();
    expect([ends, await scheduler.get('a')]).toMatchObject([
      [{ outcome: 'interrupted' }],
      { state: 'active', lastRun: null },
    ]);
  });

  test('takes filters, and leaves no wake-up behind', async () => {
    const { scheduler } = rig();
    await scheduler.scheduleMany(
      [1, 2, 3].map((hours) => ({ job: hours < 3 ? 'ok' : 'fail', after: `${hours}h`, group: `g${hours}` })),
    );
    expect([await scheduler.unschedule('unknown'), await scheduler.unschedule({ group: 'g1' })]).toEqual([0, 1]);
    expect(await scheduler.runDue()).toEqual({ wakeAt: at('11:00') });
    expect([await scheduler.unschedule({ job: 'ok' }), await scheduler.unschedule({ all: true })]).toEqual([1, 1]);
    expect(await scheduler.runDue()).toEqual({ wakeAt: null });
  });

  test.each([
    [{}],
    [{ group: undefined }],
    [{ job: 'ok', group: undefined }],
    [undefined],
    [null],
    [''],
    [[]],
    [{ all: false }],
    [{ all: true, job: 'ok' }],
    [{ id: 'a' }],
  ])('refuses %o', async (target) => {
    const { scheduler } = rig();
    await scheduler.schedule({ id: 'a', job: 'ok', after: '1h' });
    await expect(scheduler.unschedule(target as never)).rejects.toMatchObject({ code: 'invalid-input' });
    expect(await scheduler.list()).toHaveLength(1);
  });
});

describe('runNow', () => {
  test('adds a durable run, and moves neither the timetable nor the count', async () => {
    const first = rig();
    await first.scheduler.schedule({ id: 'a', job: 'ok', cron: '30 * * * *', count: 1 });
    await first.scheduler.runNow('a', { scheduledAt: at('07:30') });
    const { scheduler, clock, scheduled } = rig({ store: first.store, clock: first.clock });
    await scheduler.start();
    await clock.advance('3h');
    expect(scheduled()).toEqual(['07:30', '09:30']);
  });

  test('runs a paused, a finished and a failed schedule', async () => {
    let isBroken = true;
    const { scheduler, runs } = rig({ jobs: { flaky: () => isBroken && Promise.reject(new Error('No.')) } });
    await scheduler.scheduleMany([
      { id: 'a', job: 'ok', after: '1h' },
      { id: 'b', job: 'ok', after: 0 },
      { id: 'c', job: 'flaky', after: 0, recover: false },
    ]);
    await scheduler.pause('a');
    await scheduler.runDue();
    isBroken = false;
    for (const id of 'abc') await scheduler.runNow(id);
    await scheduler.runDue();
    expect(new Set(runs.map(({ id }) => id)).size).toBe(5);
    expect((await scheduler.list()).map(({ state }) => state)).toEqual(['paused', 'finished', 'finished']);
  });

  test('waits for the running attempt, and refuses an unknown id', async () => {
    const { scheduler, clock, runs, finish } = rig();
    await scheduler.schedule({ id: 'a', job: 'wait', every: '1h' });
    await scheduler.start();
    await scheduler.runNow('a');
    await clock.advance('1s');
    expect(runs).toHaveLength(1);
    await finish();
    expect(runs).toHaveLength(2);
    await expect(scheduler.runNow('b')).rejects.toMatchObject({ code: 'invalid-input' });
  });
});

test.each([0, 1, 25, 26, 100, 130])('history keeps the newest %i entries', async (historyLimit) => {
  const { scheduler, clock, runs } = rig({ historyLimit });
  await scheduler.scheduleMany(['a', 'b'].map((id) => ({ id, job: 'ok', every: '1m' })));
  await scheduler.start();
  await clock.advance('150m');
  const newest = runs.reverse().slice(0, historyLimit);
  expect(await scheduler.history()).toMatchObject(newest.map(({ id }) => ({ id })));
  expect(await scheduler.history({ id: 'a', limit: 3 })).toMatchObject(
    newest
      .filter((run) => run.scheduleId === 'a')
      .slice(0, 3)
      .map(({ id }) => ({ id })),
  );
});

test('runNow does not wait out the backoff of a condition that now holds', async () => {
  let isOpen = false;
  const { scheduler, clock, runs } = rig({ conditions: { open: () => isOpen } });
  await scheduler.schedule({ id: 'a', job: 'ok', after: 0, requires: ['open'] });
  await scheduler.start();
  await clock.advance('303s');
  isOpen = true;
  await scheduler.runNow('a');
  await clock.advance(0);
  expect(runs).toHaveLength(2);
});

test('history has the attempt that unschedule ended, once', async () => {
  const { scheduler, finish } = rig();
  await scheduler.schedule({ id: 'a', job: 'wait', after: 0 });
  await scheduler.start();
  await scheduler.unschedule('a');
  await finish();
  expect(await scheduler.history()).toMatchObject([{ scheduleId: 'a', outcome: 'interrupted', retryAt: null }]);
});
