import type { Schedule } from 'misfire';
import { describe, expect, test } from 'vitest';
import { deploy, eventually } from './deployment.js';

describe.concurrent('a job', () => {
  test('that comes due during a slow one does not wait for it, in this alarm or a later one', async (context) => {
    const { call, seen, printed } = await deploy(context);
    await call('scheduleMany', [
      { id: 'slow', job: 'hold', after: 0 },
      { id: 'soon', job: 'note', after: '500ms' },
    ]);
    await seen('attempt-end');
    // More than one alarm starts.
    await call(
      'scheduleMany',
      Array.from({ length: 120 }, () => ({ job: 'note', after: '200ms' })),
    );
    const ends = await seen('attempt-end', 121);
    expect(ends.filter(({ startedAt, scheduledAt }) => startedAt < scheduledAt)).toEqual([]);
    expect(printed('alarm').length).toBeGreaterThan(1);
    expect(await call('get', 'slow')).toMatchObject({ running: true });

    await call('release');
    expect((await seen('attempt-end', 122))[121]).toMatchObject({ job: 'hold', attempt: 1, outcome: 'succeeded' });
    await eventually(async () => expect([await call('getAlarm'), await call('timers')]).toEqual([null, 0]));
  });

  test('that throws, rejects or times out never fails the alarm', async (context) => {
    const { call, seen, printed } = await deploy(context);
    const retry = { attempts: 2, delay: 50 };
    await call(
      'scheduleMany',
      ['throws', 'rejects', 'hold'].map((job) => ({ id: job, job, after: 0, retry, timeout: 200 })),
    );
    expect(await seen('error', 3)).toMatchObject(Array(3).fill({ code: 'run-failed' }));
    expect(await call('list')).toMatchObject([
      { id: 'hold', state: 'failed', lastRun: { attempt: 2, outcome: 'timed-out' } },
      { id: 'rejects', state: 'failed', lastRun: { attempt: 2, outcome: 'failed' } },
      { id: 'throws', state: 'failed', lastRun: { attempt: 2, error: { message: 'on purpose' } } },
    ]);
    await eventually(() => expect(printed('alarm-end')).toHaveLength(printed('alarm').length));
  });

  test('may not have a timeout that an alarm cannot wait for', async (context) => {
    const { call } = await deploy(context);
    await expect(call('schedule', { job: 'note', after: '1h', timeout: '15m' })).rejects.toMatchObject({
      code: 'invalid-input',
      message: expect.stringContaining('timeout'),
    });
    await call('schedule', { id: 'longest', job: 'note', after: '1h', timeout: '14m' });
    expect(await call('list')).toMatchObject([{ id: 'longest' }]);
  });

  test('may call deleteAll(), and nothing comes back until the next schedule', async (context) => {
    const { call, seen, printed, tables } = await deploy(context);
    await call('scheduleMany', [
      { id: 'neighbour', job: 'hold', after: 0 },
      { id: 'wipe', job: 'wipe', every: '1s' },
      { id: 'later', job: 'note', after: '1h' },
    ]);
    await seen('alarm-end');
    await call('release');
    expect([await call('list'), await call('history'), await tables()]).toEqual([[], [], []]);
    expect([await call('getAlarm'), await call('timers')]).toEqual([null, 0]);
    expect(printed('alarm')).toHaveLength(1);

    await call('schedule', { id: 'again', job: 'note', after: 0 });
    await eventually(async () => expect(await call('get', 'again')).toMatchObject({ state: 'finished' }));
    expect(printed('error')).toEqual([]);
  });

  test('may call deleteAll() and then schedule', async (context) => {
    const { call, seen } = await deploy(context);
    await call('schedule', { job: 'wipeAndDeclare', after: 0, data: { id: 'heir', job: 'note', after: '300ms' } });
    expect((await seen('attempt-end', 2))[1]).toMatchObject({ scheduleId: 'heir', outcome: 'succeeded' });
  });

  test('may schedule inside blockConcurrencyWhile while others are being claimed', async (context) => {
    const { call, seen, printed } = await deploy(context, { options: { concurrency: 2 } });
    const blocking = { job: 'declareBlocking', after: 0, data: { job: 'other', after: 0 } };
    await call(
      'scheduleMany',
      Array.from({ length: 60 }, (_, index) => (index % 3 === 0 ? blocking : { job: 'note', after: 0 })),
    );
    // Requests do the same at any moment of the drain.
    for (let count = 0; count < 20; count++) await call('scheduleBlocking', blocking.data);
    expect(await seen('attempt-end', 100)).toMatchObject(Array(100).fill({ attempt: 1, outcome: 'succeeded' }));
    expect(printed('constructed')).toHaveLength(1);
  });

  test('that runDue() started is recovered by the alarm', async (context) => {
    const { call, seen, evict } = await deploy(context);
    await call('schedule', { id: 'slow', job: 'holdOnce', after: '1h' });
    const running = call('runNowAndDue', 'slow').catch(() => {});
    const [{ id }] = await seen('attempt-start');
    await evict();
    await running;
    expect(await seen('attempt-end')).toMatchObject([{ id, attempt: 2 }]);
  });
});

describe.concurrent('the database', () => {
  test("keeps the object's own tables as they are", async (context) => {
    const { call, seen, tables } = await deploy(context);
    await call('sql', "CREATE TABLE schedules (id TEXT); INSERT INTO schedules VALUES ('mine')");
    await call('schedule', { id: 'mine', job: 'note', after: 0, group: 'g' });
    await seen('attempt-end');
    await call('unschedule', { all: true });
    expect(await call('sql', 'SELECT * FROM schedules')).toEqual([{ id: 'mine' }]);
    expect((await tables()).filter((name) => !name.startsWith('misfire_'))).toEqual(['schedules']);
  });

  test('is left as it was by a commit that fails half way', async (context) => {
    const { call } = await deploy(context);
    const kept = await call<Schedule>('schedule', { id: 'kept', job: 'note', after: '2h' });
    await call('breakStore', 'INTO misfire_notes');
    await expect(call('schedule', { job: 'note', after: '1h' })).rejects.toMatchObject({ code: 'store-failed' });
    expect(await call('list')).toEqual([kept]);
    expect(await call('getAlarm')).toBe(kept.nextAt);
  });

  test('leaves an alarm armed when it fails, and the run is recorded once it is back', async (context) => {
    const { call, seen, printed } = await deploy(context);
    await call('schedule', { id: 'breaker', job: 'breakStore', after: 0 });
    const [{ at }] = await seen('alarm-end');
    expect(printed('error')).toMatchObject([{ code: 'store-failed' }]);
    expect(await call<number>('getAlarm')).toBeGreaterThan(at);

    await call('breakStore', null);
    expect(await seen('attempt-end')).toMatchObject([{ attempt: 1, outcome: 'succeeded' }]);
    await eventually(async () => expect([await call('getAlarm'), await call('timers')]).toEqual([null, 0]));
  });

  test('leaves an alarm armed when it fails on a cold start that finds none', async (context) => {
    const { workerd, call, seen } = await deploy(context);
    await call('schedule', { job: 'note', after: '1h' });
    await call('deleteAlarm');
    await workerd.kill();
    await workerd.start({ vars: { SETUP: { broken: 'misfire_' } } });
    await call('objectId');
    expect(await seen('error')).toMatchObject([{ code: 'store-failed' }]);
    expect(await call('getAlarm')).not.toBeNull();
  });

  test('may hold a damaged row: it is set aside, and the rest run', async (context) => {
    const { call, seen, printed } = await deploy(context);
    await call(
      'scheduleMany',
      ['damaged', 'whole'].map((id) => ({ id, job: 'note', after: 0, requires: ['open'] })),
    );
    await call('sql', "UPDATE misfire_schedules SET body = '{' WHERE id = 'damaged'");
    await call('open');
    expect(await seen('attempt-end')).toMatchObject([{ scheduleId: 'whole' }]);
    expect(printed('error')).toMatchObject([{ code: 'damaged-record' }]);
    expect(await call('list')).toMatchObject([{ id: 'whole' }]);
  });
});
