import type { Schedule } from 'misfire';
import { expect, test } from 'vitest';
import type { Bill } from '../support/workerd-meter.js';
import { deploy, eventually } from './deployment.js';

const range = (length: number) => Array.from({ length }, (_, index) => index);

test('10,000 due one-offs drain over several alarms, each once', async (context) => {
  const { call, seen, printed } = await deploy(context);
  await call(
    'scheduleMany',
    range(10_000).map((data) => ({ job: 'note', after: 0, data })),
  );
  await eventually(async () => expect(await call('list', { limit: 1 })).toEqual([]));
  expect((await seen('attempt-end', 10_000)).map(({ result }) => result)).toEqual(range(10_000));
  expect(printed('alarm').length).toBeGreaterThan(1);
  expect(printed('alarm').filter(({ retryCount }) => retryCount > 0)).toEqual([]);
  await eventually(async () => expect(await call('getAlarm')).toBeNull());
});

test('a run-all backlog goes on in order over alarms and a SIGKILL', async (context) => {
  const { workerd, call, seen, printed } = await deploy(context);
  const startAt = Date.now() - 86_400_000;
  await call('schedule', { id: 'backlog', job: 'note', every: '1m', startAt, count: 500, misfire: 'run-all' });
  await seen('attempt-end', 60);
  await workerd.kill();
  await workerd.start();
  await eventually(() => expect(printed('attempt-end').at(-1)?.scheduledAt).toBe(startAt + 499 * 60_000));
  const minutes = printed('attempt-start').map(({ scheduledAt }) => (scheduledAt - startAt) / 60_000);
  expect([...new Set(minutes)]).toEqual(range(500));
  expect(minutes.length).toBeLessThanOrEqual(501);
  expect(printed('misfire')).toMatchObject([{ missed: { count: 500 } }]);
});

test('200 cold starts that each declare a schedule leave one, and write nothing', async (context) => {
  const declare = { spec: { id: 'report', job: 'note', cron: '0 0 1 1 *', timeZone: 'Asia/Tokyo' }, isBlocking: false };
  const { call, evict, seen } = await deploy(context, { declare });
  const first = await call<Schedule[]>('list');
  expect(first).toHaveLength(1);
  for (let start = 1; start < 200; start++) {
    await evict();
    expect(await call('list')).toEqual(first);
    expect((await call<Bill>('bill')).written).toBe(0);
  }
  expect(await seen('constructed', 200)).toHaveLength(200);
  expect(await call('getAlarm')).toBe(first[0].nextAt);
});

test('200 tenants each get exactly their own runs across a restart', async (context) => {
  const { workerd, callerOf, seen, printed } = await deploy(context);
  const objectIds = await Promise.all(
    range(200).map(async (tenant) => {
      const call = callerOf(`tenant-${tenant}`);
      // The same ids in every object. One is under way at the kill, and the other can only start after it.
      await call('schedule', { id: 'a', job: 'holdOnce', after: 0 });
      await call('schedule', { id: 'b', job: 'note', after: 0, data: tenant, requires: ['open'] });
      return call<string>('objectId');
    }),
  );
  await seen('attempt-start', 200);
  await workerd.kill();
  expect(printed('attempt-end')).toEqual([]);
  await workerd.start({ vars: { SETUP: { isOpen: true } } });

  const ends = await seen('attempt-end', 400);
  for (const [tenant, id] of objectIds.entries()) {
    const own = ends.filter(({ objectId }) => objectId === id).sort((a, b) => a.job.localeCompare(b.job));
    expect(own).toMatchObject([
      { scheduleId: 'a', attempt: 2, outcome: 'succeeded' },
      { scheduleId: 'b', attempt: 1, outcome: 'succeeded', result: tenant },
    ]);
  }
  expect(new Set(ends.map(({ id }) => id)).size).toBe(400);
});

test.for([10, 5000])('the bill does not depend on the %i other schedules', async (size, context) => {
  const { call, seen, printed } = await deploy(context);
  await call('scheduleMany', Array(size).fill({ job: 'note', after: '1h' }));
  await call('bill');
  await call('schedule', { job: 'note', after: '2h' });
  expect(await call('bill')).toEqual({ read: 1, written: 2 });

  const billOfAlarm = async (specs: object[]) => {
    const alarms = printed('alarm-end').length;
    await call('scheduleMany', specs);
    return (await seen('alarm-end', alarms + 1))[alarms].bill;
  };
  expect(await billOfAlarm([{ job: 'note', after: 0 }])).toEqual({ read: 9, written: 5 });
  expect(await billOfAlarm([{ job: 'note', every: '30m' }])).toEqual({ read: 8, written: 6 });
  const { read, written } = await billOfAlarm(Array(50).fill({ job: 'note', after: 0 }));
  expect(Math.max(read, written) / 50).toBeLessThan(3.5);
});
