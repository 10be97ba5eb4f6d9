import { setTimeout as sleep } from 'node:timers/promises';
import type { Schedule } from 'misfire';
import { describe, expect, test } from 'vitest';
import type { Bill } from '../support/workerd-meter.js';
import { deploy, eventually, sleepUntil } from './deployment.js';

describe.concurrent('an idle object', () => {
  test('that never had a schedule has no table, timer or alarm, and writes nothing', async (context) => {
    const { call, tables } = await deploy(context);
    expect([await call('list'), await call('history'), await call('unschedule', { all: true })]).toEqual([[], [], 0]);
    await eventually(async () => expect(await call('timers')).toBe(0));
    expect(await call('getAlarm')).toBeNull();
    expect((await call<Bill>('bill')).written).toBe(0);
    expect(await tables()).toEqual([]);
  });

  test('whose work is done has no timer or alarm, and writes nothing, even on a cold start', async (context) => {
    const { call, seen, evict } = await deploy(context);
    await call('schedule', { id: 'once', job: 'note', after: 0 });
    await seen('alarm-end');
    expect(await call('timers')).toBe(0);
    for (const isCold of [false, true]) {
      if (isCold) await evict();
      await call('list');
      await sleep(1200);
      expect(await call('getAlarm')).toBeNull();
      expect((await call<Bill>('bill')).written).toBe(0);
    }
  });

  test.for(['unschedule', 'pause'])('has no alarm after a cold start that is woken to %s', async (method, context) => {
    const { call, evict } = await deploy(context);
    await call('schedule', { id: 'later', job: 'note', after: '1h' });
    await evict();
    await call(method, 'later');
    await eventually(async () => expect(await call('timers')).toBe(0));
    expect(await call('getAlarm')).toBeNull();
  });
});

describe.concurrent('the alarm', () => {
  test('follows the first schedule, earlier and later', async (context) => {
    const { call } = await deploy(context);
    const late = await call<Schedule>('schedule', { id: 'late', job: 'note', after: '2h' });
    const early = await call<Schedule>('schedule', { id: 'early', job: 'other', after: '1h' });
    expect(await call('getAlarm')).toBe(early.nextAt);
    await call('unschedule', 'early');
    await eventually(async () => expect(await call('getAlarm')).toBe(late.nextAt));
  });

  test('is repaired by the next cold start if it was lost', async (context) => {
    const { call, seen, evict } = await deploy(context);
    const { nextAt } = await call<Schedule>('schedule', { job: 'note', after: '3s' });
    await call('deleteAlarm');
    await sleepUntil((nextAt as number) + 200);
    await evict();
    // A request that has nothing to do with the scheduler.
    await call('objectId');
    expect(await seen('attempt-end')).toMatchObject([{ scheduledAt: nextAt }]);
  });

  test('is repaired by any call if it was lost', async (context) => {
    const { call } = await deploy(context);
    const { nextAt } = await call<Schedule>('schedule', { job: 'note', after: '1h' });
    await call('deleteAlarm');
    await call('get', 'unknown');
    expect(await call('getAlarm')).toBe(nextAt);
  });

  test('is set again if the platform gave up on it', async (context) => {
    const { call, seen } = await deploy(context);
    await eventually(async () => expect(await call('timers')).toBe(0));
    await call('abandonAlarm', Date.now() - 3_600_000);
    await call('schedule', { job: 'note', after: 0 });
    expect(await seen('attempt-end')).toHaveLength(1);
  });

  test('takes times far in the future and at the epoch', async (context) => {
    const { call, seen } = await deploy(context);
    const far = await call<Schedule>('schedule', { id: 'far', job: 'note', at: '9999-12-31T00:00Z' });
    expect(far.nextAt).toBe(Date.parse('9999-12-31T00:00Z'));
    const armedAt = await call<number>('getAlarm');
    expect(new Date(armedAt).getUTCFullYear()).toBe(2188);
    await call('bill');
    await call('list');
    expect((await call<Bill>('bill')).written).toBe(0);

    await call('schedule', { id: 'epoch', job: 'note', at: '1970-01-01T00:00Z', misfire: 'run-all' });
    expect(await seen('attempt-end')).toMatchObject([{ scheduleId: 'epoch', scheduledAt: 0 }]);
    await seen('alarm-end');
    expect(await call('getAlarm')).toBe(armedAt);
  });

  test('does not loop for a job that this release lacks, and runs it once it is back', async (context) => {
    const { workerd, call, seen, printed } = await deploy(context);
    const at = Date.now() + 3000;
    await call('schedule', { id: 'dropped', job: 'other', at });
    await workerd.kill();
    await workerd.start({ vars: { SETUP: { without: 'other' } } });
    await sleepUntil(at + 1500);
    expect(await seen('error')).toMatchObject([{ code: 'unknown-job' }]);
    expect(printed('alarm').length).toBeLessThanOrEqual(1);
    await eventually(async () => expect(await call('getAlarm')).toBeNull());

    await workerd.kill();
    await workerd.start();
    await call('objectId');
    expect(await seen('attempt-end')).toMatchObject([{ scheduleId: 'dropped' }]);
  });

  test('backs off while a condition blocks, and holds nobody up', async (context) => {
    const { call, seen, printed } = await deploy(context);
    await call('schedule', { id: 'blocked', job: 'note', after: 0, requires: ['open'] });
    const alarms = await seen('alarm', 4);
    // It waits 1 s, 1 s and 2 s.
    expect(alarms[3].at - alarms[0].at).toBeGreaterThan(3000);
    await call('schedule', { id: 'free', job: 'note', after: 0 });
    await seen('attempt-end');
    expect(await call('get', 'blocked')).toMatchObject({ blockedBy: ['open'] });
    await call('open');
    expect(await seen('attempt-end', 2)).toMatchObject([{ scheduleId: 'free' }, { scheduleId: 'blocked', attempt: 1 }]);
    expect(printed('alarm').length).toBeLessThan(10);
  });
});
