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

test('one run is billed the same among 10 schedules and among 5,000', async (context) => {
  const { callerOf, seen, printed } = await deploy(context);
  const bills: Bill[] = [];
  for (const size of [10, 5000]) {
    const call = callerOf(`size-${size}`);
    await call(
      'scheduleMany',
      range(size).map(() => ({ job: 'note', after: '1h' })),
    );
    const alarms = printed('alarm-end').length;
    await call('schedule', { job: 'note', after: 0 });
    await seen('alarm-end', alarms + 1);
    bills.push(printed('alarm-end')[alarms].bill);
  }
  expect(bills[1]).toEqual(bills[0]);
  expect(bills[0].read).toBeLessThanOrEqual(20);
  expect(bills[0].written).toBeLessThanOrEqual(5);
});
