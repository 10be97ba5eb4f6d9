import { testClock } from 'misfire/testing';
import { afterEach, describe, expect, test } from 'vitest';
import { at, iso, rig } from './rig.js';

afterEach(() => {
  process.env.TZ = 'UTC';
});

describe.each(['while started', 'between two starts'])('travel %s', (when) => {
  /** Declares at midnight UTC, changes zone at `travelAt`, and gives the starts in UTC until `untilAt`. */
  async function travel(spec: object, from: string, to: string, travelAt: string, untilAt: string) {
    process.env.TZ = from;
    const first = rig({ clock: testClock(at('00:00')) });
    const { clock, store } = first;
    await first.scheduler.schedule({ id: 'a', job: 'ok', ...spec } as never);
    await first.scheduler.start();
    await clock.advance(at(travelAt) - clock.now());
    if (when !== 'while started') await first.scheduler.stop();
    process.env.TZ = to;
    const second = when === 'while started' ? first : rig({ clock, store });
    await second.scheduler.start();
    await clock.advance(at(untilAt) - clock.now());
    return [...new Set([...first.runs, ...second.runs])].map((run) => iso(run.startedAt).slice(8));
  }

  const NINE_DAILY = [
    { cron: '0 9 * * *' },
    { every: '1d', startAt: '2027-01-04T09:00' },
    { every: '1h', window: { from: '9:00', to: '9:30' } },
  ];

  test.each(NINE_DAILY)('westward does not run %o twice on one date', async (spec) => {
    expect(await travel(spec, 'Europe/Berlin', 'America/New_York', '10:00', '2027-01-05T23:00Z')).toEqual([
      '04T08:00',
      '05T14:00',
    ]);
  });

  test.each(NINE_DAILY)('eastward does not lose %o', async (spec) => {
    expect(await travel(spec, 'America/New_York', 'Europe/Berlin', '10:00', '2027-01-05T23:00Z')).toEqual([
      '04T10:00',
      '05T08:00',
    ]);
  });

  test.each([
    ['Europe/Berlin', 'America/New_York'],
    ['America/New_York', 'Asia/Tokyo'],
  ])('from %s to %s does not stall a pace', async (from, to) => {
    expect(await travel({ cron: '*/15 * * * *' }, from, to, '00:20', '00:50')).toEqual([
      '04T00:00',
      '04T00:15',
      '04T00:30',
      '04T00:45',
    ]);
  });

  test('does not run a daily interval that has yet to begin twice on one date', async () => {
    const spec = { every: '1d', startAt: at('12:00') };
    expect(await travel(spec, 'UTC', 'Pacific/Kiritimati', '01:00', '2027-01-05T23:00Z')).toEqual([
      '04T12:00',
      '05T12:00',
    ]);
  });

  test('moves a local one-off, and leaves alone what names its zone or its instant', async () => {
    const trip = ['Europe/Berlin', 'America/New_York', '01:00', '23:00'] as const;
    expect(await travel({ at: '2027-01-04T09:00' }, ...trip)).toEqual(['04T14:00']);
    expect(await travel({ at: '2027-01-04T09:00Z' }, ...trip)).toEqual(['04T09:00']);
    expect(await travel({ cron: '0 9 * * *', timeZone: 'Europe/Berlin' }, ...trip)).toEqual(['04T08:00']);
    expect(await travel({ every: '10h' }, ...trip)).toEqual(['04T00:00', '04T10:00', '04T20:00']);
  });
});

test('travel after a small step back of the clock repeats nothing', async () => {
  const { scheduler, clock, started } = rig();
  await scheduler.schedule({ job: 'ok', cron: '@hourly' });
  await scheduler.start();
  await clock.advance('10m');
  await clock.set(at('08:30'));
  process.env.TZ = 'Europe/Berlin';
  await clock.advance('2h');
  expect(started()).toEqual(['09:00', '10:00']);
});
