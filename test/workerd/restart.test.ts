import type { HistoryEntry, Schedule } from 'misfire';
import { describe, expect, test } from 'vitest';
import { deploy, eventually, sleepUntil } from './deployment.js';

const HOUR = 3_600_000;
/** Room to declare and kill before anything is due. */
const LEAD_MS = 4000;
/** The shortest absence that is a gap, and a little more. */
const GAP_MS = 5200;

// Each test has its own workerd and mostly waits.
describe.concurrent('after SIGKILL and a restart, with no request', () => {
  test('the late alarm reports a gap and applies each instruction', async (context) => {
    const { workerd, call, seen, printed } = await deploy(context, { options: { misfireThreshold: '1s' } });
    const startAt = Date.now() + LEAD_MS;
    // The runs now, and whether the timetable stays.
    const table = {
      'run-all': [1, true],
      'run-once': [1, true],
      skip: [0, true],
      'next-with-remaining-count': [0, true],
      'now-with-existing-count': [1, false],
      'now-with-remaining-count': [1, false],
    } as const;
    const hourly = Object.keys(table).map((misfire) => ({ id: misfire, misfire, every: '1h', count: 8 }));
    const brief = Object.keys(table).map((misfire) => ({ id: `brief ${misfire}`, misfire, every: '1s', count: 3 }));
    await call(
      'scheduleMany',
      [...hourly, ...brief].map((spec) => ({ ...spec, job: 'note', startAt })),
    );
    await workerd.kill();
    await sleepUntil(startAt + GAP_MS);
    await workerd.start();

    const misfires = await seen('misfire', 12);
    const runsOf = (id: string) => printed('attempt-end').filter(({ scheduleId }) => scheduleId === id);
    // Three were missed. Those instructions that keep the count make up for them afterwards.
    await eventually(() => expect(brief.map(({ id }) => runsOf(id).length)).toEqual([3, 3, 3, 0, 3, 1]));
    expect(runsOf('brief run-all').map(({ scheduledAt }) => scheduledAt - startAt)).toEqual([0, 1000, 2000]);
    expect(printed('gap')).toMatchObject([{ from: startAt, cause: 'restart' }]);

    for (const [id, [runs, keepsTimes]] of Object.entries(table)) {
      const missed = { count: 1, firstAt: startAt, lastAt: startAt };
      expect(misfires.filter(({ scheduleId }) => scheduleId === id)).toMatchObject([
        { instruction: id, missed, cause: 'down' },
      ]);
      expect(runsOf(id), id).toHaveLength(runs);
      if (runs > 0) expect(runsOf(id)[0].missed, id).toEqual(id === 'run-all' ? null : missed);
      const { nextAt } = await call<Schedule>('get', id);
      expect(nextAt, id).toBe((keepsTimes ? startAt : runsOf(id)[0].scheduledAt) + HOUR);
    }
  });

  test.for([
    ['nothing', undefined],
    ['a schedule', { spec: { id: 'debounced', job: 'note', after: '1h', ifExists: 'replace' }, isBlocking: true }],
  ] as const)(
    'a run killed half way is a gap and is made again under its id, if the constructor writes %s',
    async ([, declare], context) => {
      const { workerd, call, seen, printed } = await deploy(context, declare && { declare });
      await call('schedule', { id: 'slow', job: 'holdOnce', after: 0 });
      const [first] = await seen('attempt-start');
      await workerd.kill();
      await sleepUntil(Date.now() + GAP_MS);
      await workerd.start();

      const { id, scheduledAt, startedAt } = first;
      expect(await seen('attempt-end')).toMatchObject([{ id, scheduledAt, attempt: 2, outcome: 'succeeded' }]);
      expect(printed('gap')).toMatchObject([{ from: startedAt, cause: 'restart' }]);
      expect(await call<HistoryEntry[]>('history', { id: 'slow' })).toMatchObject([
        { id, attempt: 2, outcome: 'succeeded' },
        { id, attempt: 1, outcome: 'interrupted' },
      ]);
    },
  );

  test.for([false, true])(
    'a constructor that declares (blocking: %s) does not swallow the due alarm',
    async (isBlocking, context) => {
      const declare = { spec: { id: 'debounced', job: 'other', after: '1h', ifExists: 'replace' }, isBlocking };
      const { workerd, call, seen, printed } = await deploy(context, { declare, options: { misfireThreshold: '1s' } });
      const at = Date.now() + LEAD_MS;
      await call('schedule', { id: 'due', job: 'note', at });
      await workerd.kill();
      await sleepUntil(at + GAP_MS);
      await workerd.start();

      expect(await seen('attempt-end')).toMatchObject([{ scheduleId: 'due', outcome: 'succeeded' }]);
      expect(printed('gap')).toMatchObject([{ from: at }]);
      await seen('alarm-end');
      expect(await call('getAlarm')).toBe((await call<Schedule>('get', 'debounced')).nextAt);
    },
  );

  test('a retry keeps its time', async (context) => {
    const { workerd, call, seen } = await deploy(context);
    await call('schedule', { id: 'failing', job: 'throws', after: 0, retry: { attempts: 2, delay: '2s' } });
    const [{ id, retryAt }] = await seen('attempt-end');
    // An answer leaves the object only once what it wrote is on disk.
    await call('getAlarm');
    await workerd.kill();
    await workerd.start();
    const [, second] = await seen('attempt-end', 2);
    expect(second).toMatchObject({ id, attempt: 2, retryAt: null });
    expect(second.startedAt).toBeGreaterThanOrEqual(retryAt as number);
  });
});

describe.concurrent('an instance that goes away', () => {
  test('by hibernating was not down', async (context) => {
    const { call, seen, printed } = await deploy(context, { options: { misfireThreshold: '5s' } });
    // workerd evicts an object after 10 idle seconds, unless it has a timer.
    await call('scheduleMany', [
      { job: 'note', after: 0 },
      { job: 'note', after: '14s' },
    ]);
    await seen('attempt-end', 2);
    expect(printed('constructed')).toHaveLength(2);
    expect([...printed('gap'), ...printed('misfire')]).toEqual([]);
  });

  test('because a job always aborts it fails that job, and the neighbours finish', async (context) => {
    const { call, seen, printed } = await deploy(context);
    const ids = ['before', 'poison', 'after'];
    await call(
      'scheduleMany',
      ids.map((id) => ({ id, job: id === 'poison' ? 'crash' : 'note', after: 0 })),
    );
    expect(await seen('error')).toMatchObject([{ code: 'run-failed' }]);
    await seen('attempt-end', 2);
    expect(await call('list')).toMatchObject([
      { id: 'after', state: 'finished' },
      { id: 'before', state: 'finished' },
      { id: 'poison', state: 'failed', lastRun: { attempt: 5, outcome: 'interrupted' } },
    ]);
    expect(printed('attempt-start').filter(({ job }) => job === 'crash')).toHaveLength(5);
    await eventually(async () => expect(await call('getAlarm')).toBeNull());
  });

  test('because of one unrecoverable run after another does not use up the retries of its alarm', async (context) => {
    const { call, seen, printed } = await deploy(context, { options: { concurrency: 1 } });
    await call('scheduleMany', [
      ...Array(4).fill({ job: 'crash', after: 0, recover: false }),
      { job: 'note', after: 1 },
    ]);
    await eventually(() => expect(printed('attempt-end')).toMatchObject([{ job: 'note', outcome: 'succeeded' }]));
    expect(Math.max(...(await seen('alarm', 5)).map(({ retryCount }) => retryCount))).toBe(1);
  });
});
