import { testClock } from 'misfire/testing';
import { afterEach, describe, expect, test } from 'vitest';
import { at, DAY, iso, rig } from './rig.js';

const NIGHTS = [{ between: ['22:00', '07:00'] }] as const;
const WEEKENDS = [{ weekdays: ['sat', 'sun'] }];

afterEach(() => {
  process.env.TZ = 'UTC';
});

describe('a daily interval that excludes nights goes on', () => {
  async function daily(firstAt: string) {
    const made = rig({ clock: testClock(at(firstAt)) });
    await made.scheduler.schedule({ id: 'a', job: 'ok', every: '24h', exclude: NIGHTS });
    await made.scheduler.start();
    return { ...made, starts: () => made.runs.map((run) => iso(run.startedAt).slice(8)) };
  }

  test('after a catch-up at night', async () => {
    const { clock, starts } = await daily('09:00');
    await clock.sleep('38h');
    await clock.advance('12h');
    expect(starts()).toEqual(['04T09:00', '05T23:00', '06T09:00']);
  });

  test('from a catch-up by day', async () => {
    const { clock, starts } = await daily('09:00');
    await clock.sleep('30h');
    await clock.advance('1d');
    expect(starts()).toEqual(['04T09:00', '05T15:00', '06T15:00']);
  });

  test('after travel to where its time is at night', async () => {
    const { clock, starts } = await daily('09:00');
    process.env.TZ = 'America/New_York';
    await clock.advance('30h');
    expect(starts()).toEqual(['04T09:00', '05T14:00']);
  });

  test('after a step back of the clock into the night', async () => {
    const { clock, starts } = await daily('07:00');
    await clock.advance('1h');
    await clock.set(clock.now() - 2000);
    await clock.advance('1d');
    expect(starts()).toEqual(['04T07:00', '05T07:00']);
  });
});

test('a schedule that travel left no occurrence comes back with the device', async () => {
  const { scheduler, clock } = rig();
  await scheduler.schedule({ id: 'a', job: 'ok', cron: '0 10 * * *', exclude: [{ ...NIGHTS[0], timeZone: 'UTC' }] });
  process.env.TZ = 'Asia/Tokyo';
  expect((await scheduler.get('a'))?.nextAt).toBeNull();
  process.env.TZ = 'UTC';
  await clock.advance('1m');
  expect((await scheduler.get('a'))?.nextAt).toBe(at('10:00'));
});

test.each([
  [{ every: '1 day', exclude: NIGHTS }, '14h'],
  [{ every: '1 week', exclude: WEEKENDS }, '5d'],
  [{ after: '3d', exclude: WEEKENDS }, '2d'],
])('%o can be declared again at a time when it could not begin', async (timing, later) => {
  const { scheduler, clock } = rig();
  const first = await scheduler.schedule({ id: 'a', job: 'ok', ...timing });
  await clock.sleep(later);
  expect(await scheduler.schedule({ id: 'a', job: 'ok', ...timing })).toEqual(first);
  const others = scheduler.scheduleMany([
    { id: 'b', job: 'ok', after: '1h' },
    { id: 'c', job: 'ok', ...timing },
  ]);
  await expect(others).rejects.toThrow(/^specs\[1\]: exclude: .* leaves no occurrence/);
  expect(await scheduler.list()).toEqual([first]);
});

test.each([
  ['two halves of each hour', [{ cron: '0-29 * * 1-11 *' }, { cron: '30-59 * * 1-11 *' }], '2027-12-01T00:00'],
  [
    'a rule for each of 600 days',
    Array.from({ length: 600 }, (_, day) => ({ dates: [iso(at('09:00') + day * DAY).slice(0, 10)] })),
    '2028-08-26T00:00',
  ],
])('a long stretch made of %s is stepped over', async (_, exclude, expected) => {
  const { nextAt } = await rig().scheduler.schedule({ job: 'ok', every: '1m', exclude });
  expect(iso(nextAt as number)).toBe(expected);
});
