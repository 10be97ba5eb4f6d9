import { HOUR, toMinute } from '../format.js';
import { INSTRUCTIONS } from '../instructions.js';
import type { Scenario, Spec } from './simulate.js';

export interface Preset {
  label: string;
  /** The set-up, in a sentence. The outcome is the scheduler's to tell. */
  premise: string;
  scenario: Scenario;
}

/** A local time on a day far from any change of the clocks. */
const at = (hours: number, minutes = 0): number => new Date(2027, 0, 12, hours, minutes).getTime();

const LID = 'The lid closes at 08:30 and opens at 10:15.';

function morning(specs: Spec[], endAt: number): Scenario {
  return { specs, startAt: at(8, 5), closeAt: at(8, 30), openAt: at(10, 15), endAt, stepMs: HOUR, time: toMinute };
}

const lanes = INSTRUCTIONS.map(({ name }) => ({ id: name, job: 'work' as const, misfire: name }));
const hourly = lanes.map((lane) => ({ ...lane, every: '1h', startAt: at(9) }));

export const PRESETS = {
  eight: {
    label: 'Eight times',
    premise: `A job is due every hour from 09:00, eight times. ${LID}`,
    scenario: morning(
      hourly.map((lane) => ({ ...lane, count: 8 })),
      at(18, 40),
    ),
  },
  once: {
    label: 'Once',
    premise: `A job is due once, at 09:00, so it either runs late or not at all. ${LID}`,
    scenario: morning(
      lanes.map((lane) => ({ ...lane, at: at(9) })),
      at(13, 40),
    ),
  },
  endless: {
    label: 'Endless',
    premise: `A job is due every hour from 09:00, with no count to use up. ${LID}`,
    scenario: morning(hourly, at(15, 40)),
  },
  cron: {
    label: 'Cron',
    premise: `A cron job (0 9-17 * * *) is due on the hour, so it cannot restart from now. ${LID}`,
    scenario: morning(
      (['run-all', 'run-once', 'skip', 'next-with-remaining-count'] as const).map((misfire) => ({
        id: misfire,
        job: 'work',
        cron: '0 9-17 * * *',
        misfire,
      })),
      at(18, 40),
    ),
  },
  night: {
    label: 'A night',
    premise:
      'A notes app has five jobs, each with the instruction that suits it. The laptop sleeps from 23:10 to 07:20.',
    scenario: {
      specs: [
        { id: 'Sync changes', job: 'work', every: '15m', startAt: at(22) },
        { id: 'Hourly report', job: 'work', cron: '@hourly', misfire: 'run-all' },
        { id: 'Empty the trash', job: 'work', cron: '0 2 * * *' },
        { id: 'Morning reminder', job: 'work', at: at(24 + 6, 30) },
        { id: 'Prompt to stretch', job: 'work', cron: '*/30 * * * *', misfire: 'skip' },
      ],
      startAt: at(21, 35),
      closeAt: at(23, 10),
      openAt: at(24 + 7, 20),
      endAt: at(24 + 9, 25),
      stepMs: HOUR,
      time: toMinute,
    },
  },
} satisfies Record<string, Preset>;
