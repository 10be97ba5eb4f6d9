import { runInNewContext } from 'node:vm';
import { createScheduler, memoryStore, occurrences } from 'misfire';
import { describe, expect, test } from 'vitest';
import { at, iso, rig } from './rig.js';

const first = (timing: object, limit = 3) => [
  ...occurrences({ timeZone: 'UTC', ...timing } as never, { after: at('08:00'), limit }),
];

describe('as people type it', () => {
  test.each([
    [
      { every: '1h30m' },
      [
        '1 hour 30 minutes',
        '1 hour, 30 mins',
        '1 hr and 30 min',
        '1H 30M',
        'PT1H30M',
        '90\u00a0min',
        '９０m',
        '5400s\r\n',
        '\ufeff1.5 hours',
      ],
    ],
    [{ every: '1d' }, ['day', '1 Day', 'P1D', '1 days']],
    [{ every: '3mo' }, ['3 months', 'P3M', '3 Months']],
    [
      { cron: '0 9 * * MON-FRI' },
      [
        '0 9 * * mon–fri',
        '00 09 * * Monday-Friday',
        '0\u00a09 * * 1,2, 3 ,4,5',
        '0 0 9 ? * MON-FRI *',
        '0 9 * * mon - fri',
      ],
    ],
    [
      { at: '2027-03-01T09:00:00Z' },
      [
        '2027-03-01t09:00z',
        ' 2027-3-1 9:00 ',
        '2027-03-01 10:00 +0100',
        '20270301T090000Z',
        '2027-03-01T09:00:00.000000Z',
        '1803891600000',
        runInNewContext('new Date(1803891600000)'),
      ],
    ],
  ])('%o has other spellings', (clean, spellings) => {
    const [field] = Object.keys(clean);
    for (const spelling of spellings) expect(first({ [field]: spelling }), spelling).toEqual(first(clean));
  });

  test('zones, times of day, instructions and blanks do too', async () => {
    const window = { from: '09:00', to: '17:00', weekdays: ['tue', 'thu'] };
    expect(
      first({
        every: '8h',
        timeZone: ' america/new york',
        window: { from: '9am', to: '5:00 PM', weekdays: ['Tues', 'Thursdays'] },
      }),
    ).toEqual(first({ every: '8h', timeZone: 'America/New_York', window }));
    const { scheduler, runs } = rig();
    await scheduler.schedule({
      job: 'ok',
      every: '1h',
      startAt: at('07:00'),
      misfire: 'RUN_ALL',
      endAt: null,
      cron: undefined,
    } as never);
    await scheduler.runDue();
    expect(runs).toHaveLength(3);
  });
});

const cycle: Record<string, unknown> = {};
cycle.self = cycle;
const nested = (depth: number): unknown => (depth === 0 ? 1 : [nested(depth - 1)]);

test.each([
  [{ data: { when: [new Date(0)] } }, /^data\.when\[0\]: .*\(Date\)/],
  [{ data: { map: new Map() } }, /^data\.map: /],
  [{ data: [NaN] }, /^data\[0\]: NaN/],
  [{ data: [undefined] }, /^data\[0\]: undefined/],
  [{ data: 1n }, /^data: 1 \(bigint\)/],
  [{ data: cycle }, /^data\.self: .*cycle/],
  [{ data: nested(65) }, /64 levels/],
  [{ data: 'é'.repeat(40_000) }, /64 KiB/],
  [{ id: 'x'.repeat(257) }, /^id: .*256/],
  [{ id: 7 }, /^id: 7/],
  [{ job: 'toString' }, /^job: "toString"/],
  [{ timezone: 'UTC' }, /Did you mean timeZone\?/],
  [{ start: 0 }, /Did you mean startAt\?/],
  [{ every: '9ms' }, /^every: .*10 ms/],
  [{ every: '2M' }, /minutes or months/],
  [{ timeZone: 'EST' }, /^timeZone: "EST".*IANA/],
  [{ timeout: '1 month' }, /^timeout: .*no fixed length/],
  [{ retry: { attempts: 0 } }, /^retry\.attempts: 0/],
  [{ retry: 3 }, /^retry: 3/],
  [{ priority: '1' }, /^priority: "1"/],
  [{ requires: 'online' }, /^requires: .*list/],
  [{ startAt: new Date(NaN) }, /^startAt: Invalid Date/],
  [{ startAt: '2027-02-01', endAt: '2027-01-01' }, /^endAt: .*before the start/],
  [{ window: { from: '9', to: '17' } }, /^window\.from: "9"/],
  [{ exclude: [{ weekdays: [1] }] }, /^exclude\[0\]\.weekdays\[0\]: 1/],
  [{ exclude: [{ dates: ['25-12'] }] }, /^exclude\[0\]\.dates\[0\]/],
  [{ exclude: [{ between: ['00:00', '12:00'] }, { between: ['12:00', '00:00'] }] }, /^exclude: .*no occurrence/],
  [{ every: '1s', exclude: [{ cron: '* * * * * *' }] }, /^exclude: .*no occurrence/],
  [{ every: undefined, cron: '0 0 0 L-3W * ?' }, /^cron: .*L-3W is not supported/],
])('bad input %# is refused with %s', async (fields, message) => {
  const { scheduler } = rig();
  await expect(scheduler.schedule({ job: 'ok', every: '1h', ...fields } as never)).rejects.toMatchObject({
    code: 'invalid-input',
    message: expect.stringMatching(message),
  });
  expect(await scheduler.list()).toEqual([]);
});

test('input at a limit is taken', async () => {
  const { scheduler } = rig();
  const specs = [
    { id: 'x'.repeat(256) },
    { data: nested(64) },
    { data: 'x'.repeat(65_534) },
    { every: 10 },
    { retry: { attempts: Infinity } },
    { data: null },
  ];
  expect(await scheduler.scheduleMany(specs.map((spec) => ({ job: 'ok', every: '1h', ...spec })))).toMatchObject(specs);
  await expect(scheduler.scheduleMany(Array.from({ length: 10_001 }))).rejects.toThrow('10,000');
});

test.each([
  { concurrency: 0 },
  { concurency: 2 },
  { historyLimit: -1 },
  { misfireThreshold: 'soon' },
  { jobs: { a: 1 } },
  { store: undefined },
  { clock: {} },
  { conditions: { a: true } },
  { conditions: [() => true] },
])('the option %o is refused', (options) => {
  expect(() => createScheduler({ store: memoryStore(), jobs: {}, ...options } as never)).toThrow(
    expect.objectContaining({ code: 'invalid-input' }),
  );
});

describe('occurrences', () => {
  test('is lazy, excludes `after`, includes `until` and honours `count`', () => {
    const hourly = { every: '1h', startAt: at('06:00') };
    expect(occurrences({ cron: '* * * * * *' }, { after: 0 }).next().value).toBe(1000);
    expect([...occurrences(hourly, { after: at('08:00'), until: at('10:00') })]).toEqual([at('09:00'), at('10:00')]);
    expect([...occurrences({ ...hourly, count: 4 }, { after: at('08:00') })]).toEqual([at('09:00')]);
  });

  test.each([
    [{ cron: '0 0 29 2 *', exclude: [{ weekdays: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat'] }] }, '2032-02-29T00:00'],
    [{ every: '10ms', exclude: [{ cron: '* * * * 1-11 *' }] }, '2027-12-01T00:00'],
    [{ every: '1s', exclude: [{ cron: '* * * * * * 2027-2035' }] }, '2036-01-01T00:00'],
    [{ cron: '0 0 0 1 1 * 2099' }, '2099-01-01T00:00'],
    [{ cron: '0 0 12 ? 2 MON#5' }, '2044-02-29T12:00'],
  ])('finds the rare occurrence of %o', (timing, expected) => {
    expect(first(timing, 1).map(iso)).toEqual([expected]);
  });
});

test.each([
  [{ at: new Date(1_799_053_200) }, /^at: .* epoch seconds/],
  [{ at: '202703010900' }, /^at: .* is not a time/],
  [{ every: '1h', exclude: [{ between: ['24:00', '00:00'] }] }, /is not a stretch/],
  [{ cron: '*/5 2 * 3 SUNL', timeZone: 'Europe/Berlin' }, /^cron: .* daylight saving skips/],
  [{ every: '1h', window: Object.create({ from: '9:00', to: '17:00' }) }, /^window.from/],
])('%o is refused rather than stored as something else', async (timing, message) => {
  const { scheduler } = rig();
  await expect(scheduler.schedule({ job: 'ok', ...timing } as never)).rejects.toThrow(message);
  expect(await scheduler.list()).toEqual([]);
});

test('the last second of 9999 is an end in any offset', async () => {
  const { scheduler } = rig();
  const declared = await scheduler.schedule({ job: 'ok', every: '1h', endAt: '9999-12-31T23:59:59-05:00' });
  expect(await scheduler.list()).toEqual([declared]);
});
