import { Cron } from 'croner';
import fc from 'fast-check';
import { memoryStore, occurrences } from 'misfire';
import { expect, test } from 'vitest';
import { play } from '../cases/play.js';
import { at, DAY, HOUR, MINUTE } from './rig.js';

// PROPERTY_RUNS=20000 PROPERTY_SEED=2 npx vitest run properties
fc.configureGlobal({ seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns: Number(process.env.PROPERTY_RUNS ?? 200) });

// Half-hour shifts and offsets, changes at midnight, both hemispheres, a shift of two hours, and one for Ramadan.
const ZONES =
  `Europe/Berlin Europe/Dublin America/New_York America/Havana America/Santiago America/St_Johns America/Nuuk
  Australia/Lord_Howe Australia/Adelaide Pacific/Chatham Asia/Beirut Africa/Cairo Africa/Casablanca Atlantic/Azores
  Antarctica/Troll`.split(/\s+/);

const TRANSITIONS = ZONES.flatMap((timeZone) => {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset', minute: 'numeric' });
  const offsetOn = (day: number) => format.format(Date.UTC(2025, 0, day)).replace(/.*GMT/, '');
  return Array.from({ length: 730 }, (_, day) => day)
    .filter((day) => offsetOn(day) !== offsetOn(day + 1))
    .map((day) => ({ timeZone, dayAt: Date.UTC(2025, 0, day) }));
});

const nearTransition = fc
  .tuple(fc.constantFrom(...TRANSITIONS), fc.integer({ min: -24 * 60, max: 30 * 60 }))
  .map(([{ timeZone, dayAt }, minutes]) => ({ timeZone, after: dayAt + minutes * MINUTE }));

const cron = fc
  .tuple(
    fc.constantFrom('0', '30', '15,45', '*/20'),
    fc.constantFrom('*', '0', '1', '2', '3', '23', '0-3', '*/2'),
    fc.constantFrom('*', '*', 'SUN', 'FRI,SAT'),
  )
  .map(([minute, hour, weekday]) => `${minute} ${hour} * * ${weekday}`);
const timeOfDay = fc.constantFrom('00:00', '00:30', '02:00', '02:30', '09:00', '23:30');
const rhythm = fc.oneof(
  fc.record({ cron }),
  fc.record({ every: fc.constantFrom('50m', '7h', '1d', '2d', '1w', '1mo') }),
  fc.record({ every: fc.constantFrom('25m', '2h'), window: fc.record({ from: timeOfDay, to: timeOfDay }) }),
);
const exclude = fc.constantFrom(
  undefined,
  undefined,
  [{ dates: ['03-30', '10-26'] }],
  [{ cron: '* * 1,15 3,11 *' }],
  [{ dates: ['03-09', '11-02'], timeZone: 'Asia/Tokyo' }],
);
const timing = fc
  .tuple(rhythm, nearTransition, exclude, fc.option(fc.integer({ min: 1, max: 30 }), { nil: undefined }))
  .map(([beat, { timeZone, after }, rules, count]) => ({ ...beat, timeZone, startAt: after, exclude: rules, count }));

/** Windows within four days that neither touch nor overlap. */
const downtime = fc
  .uniqueArray(fc.integer({ min: 0, max: 4 * 24 * 60 - 1 }), { minLength: 2, maxLength: 6 })
  .map((minutes) => minutes.sort((a, b) => a - b));

function caseOf(spec: { startAt: number; [field: string]: unknown }, minutes: number[]) {
  const time = (offset: number) => new Date(spec.startAt + offset).toISOString();
  const down = minutes.flatMap((to, index) =>
    index % 2 ? [[time(minutes[index - 1] * MINUTE), time(to * MINUTE)] as [string, string]] : [],
  );
  return {
    id: '',
    spec,
    declaredAt: time(-HOUR),
    down,
    horizon: time(4 * DAY),
    expected: { runs: [], misfires: 0, nextAt: null },
  };
}

function played(given: ReturnType<typeof caseOf>, windowsAre: 'sleep' | 'restart') {
  const store = memoryStore();
  return play(given, () => store, windowsAre);
}

test('occurrences strictly increase, wherever the walk begins', () => {
  fc.assert(
    fc.property(timing, (spec) => {
      const all = [...occurrences(spec, { after: spec.startAt - 1, limit: 40 })];
      expect(all.length).toBeGreaterThan(0);
      all.slice(1).forEach((instant, index) => {
        expect(instant).toBeGreaterThan(all[index]);
        expect(occurrences(spec, { after: Math.floor((all[index] + instant) / 2) }).next().value).toBe(instant);
      });
    }),
  );
});

test("cached offsets agree with croner's own zone handling around transitions", () => {
  expect(new Set(TRANSITIONS.map(({ timeZone }) => timeZone)).size).toBe(ZONES.length);
  fc.assert(
    fc.property(cron, nearTransition, (pattern, { timeZone, after }) => {
      fc.pre(!(timeZone === 'America/Nuuk' && pattern.includes(' 23 ')));
      const theirs = new Cron(pattern, { timezone: timeZone, fixedTimeRule: 'no-wildcard' }).nextRuns(
        8,
        new Date(after),
      );
      expect([...occurrences({ cron: pattern, timeZone }, { after, limit: 8 })]).toEqual(theirs.map(Number));
    }),
  );
});

// croner loses this one, so the property above leaves it out.
test('a time in a skipped last hour of the day runs after the jump', () => {
  const found = occurrences({ cron: '30 23 * * *', timeZone: 'America/Nuuk' }, { after: '2026-03-28T12:00' });
  expect(found.next().value).toBe(at('2026-03-29T00:00-01:00'));
});

test('run-all delivers exactly the occurrences of an undisturbed run, across any gaps', async () => {
  await fc.assert(
    fc.asyncProperty(timing, downtime, async (spec, minutes) => {
      const { runs } = await played(caseOf({ ...spec, misfire: 'run-all' }, minutes), 'sleep');
      const undisturbed = [...occurrences(spec, { after: spec.startAt - 1, until: spec.startAt + 4 * DAY })];
      expect(runs.map(([, scheduledAt]) => Date.parse(scheduledAt))).toEqual(undisturbed);
    }),
  );
});

test('a restart gives the same result as a sleep', async () => {
  const steady = fc.constantFrom(undefined, 'smart', 'run-all', 'run-once', 'skip', 'next-with-remaining-count');
  const restarting = fc.constantFrom('now-with-existing-count', 'now-with-remaining-count');
  await fc.assert(
    fc.asyncProperty(
      timing,
      downtime,
      steady,
      fc.option(restarting),
      fc.constantFrom(undefined, '3h'),
      async (spec, minutes, usual, other, expireAfter) => {
        const misfire = 'cron' in spec || 'window' in spec ? usual : (other ?? usual);
        const given = caseOf({ ...spec, misfire, expireAfter }, minutes);
        expect(await played(given, 'restart')).toEqual(await played(given, 'sleep'));
      },
    ),
  );
});

const soup = (parts: string) =>
  fc.array(fc.constantFrom(...parts.split(' '), ' '), { maxLength: 8 }).map((list) => list.join(''));
const cronField = fc.oneof(
  fc.constantFrom('*', '*', '?', '0', '1'),
  soup('* ? L W # / - , + 0 1 5 7 31 60 2030 MON FEB'),
);
const texts = {
  cron: fc.array(cronField, { minLength: 5, maxLength: 7 }).map((fields) => fields.join(' ')),
  every: soup('0 1 15 . , - e 99999999999 ms s m M h d w mo y P T and'),
  after: soup('0 1 . - 1e400 99999999999 ms h d mo'),
  at: soup('2027 0000 9999 -01 -02 -30 T 24 :00 :60 .5 Z +14 -99'),
};

test.each(Object.entries(texts))('any text as %s is a timing or invalid-input', (field, likely) => {
  fc.assert(
    fc.property(
      fc.oneof(likely, likely, fc.string({ unit: 'binary' })),
      fc.constantFrom(undefined, 'quartz'),
      (text, dialect) => {
        let found: number[];
        try {
          found = [
            ...occurrences({ [field]: text, dialect, timeZone: 'Europe/Berlin' } as never, {
              after: at('08:00'),
              limit: 3,
            }),
          ];
        } catch (error) {
          expect(error).toMatchObject({ code: 'invalid-input', message: expect.stringMatching(`^${field}: `) });
          return;
        }
        expect(found.every(Number.isSafeInteger)).toBe(true);
      },
    ),
    { numRuns: 10 * (fc.readConfigureGlobal().numRuns ?? 0) },
  );
});
