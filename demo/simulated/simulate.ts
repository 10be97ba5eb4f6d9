import { createScheduler, memoryStore, type ScheduleSpec } from 'misfire';
import { testClock } from 'misfire/testing';
import type { TimeFormat } from '../format.js';
import type { Axis } from '../timeline/axis.js';
import { stretchesBetween } from '../timeline/scale.js';
import { type Recording, recordingOf } from '../timeline/story.js';

export type Spec = ScheduleSpec<{ work: () => void }> & { id: string };

/** Some schedules, and a day with one gap in it. */
export interface Scenario {
  specs: Spec[];
  startAt: number;
  closeAt: number;
  openAt: number;
  endAt: number;
  stepMs: number;
  time: TimeFormat;
}

export interface Simulation {
  recording: Recording;
  axis: Axis;
  /** The schedules that were paused for running too often. */
  cutShort: string[];
}

/** A visitor's `run-all` schedule may owe millions of runs after a week. */
export const MAX_RUNS = 200;

/** Runs the real scheduler through a scenario on a test clock, and returns what it recorded. */
export async function simulate(scenario: Scenario): Promise<Simulation> {
  const { specs, startAt, closeAt, openAt, endAt, stepMs, time } = scenario;
  const clock = testClock(startAt);
  const scheduler = createScheduler({
    store: memoryStore(),
    jobs: { work: () => {} },
    clock,
    historyLimit: 2 * MAX_RUNS * (specs.length + 1),
  });
  const runs = new Map<string, number>();
  const cutShort: string[] = [];
  scheduler.on('attempt-start', async ({ scheduleId }) => {
    runs.set(scheduleId, (runs.get(scheduleId) ?? 0) + 1);
    if (runs.get(scheduleId) !== MAX_RUNS) return;
    cutShort.push(scheduleId);
    await scheduler.pause(scheduleId);
  });

  try {
    await scheduler.scheduleMany(specs);
    await scheduler.start();
    await clock.advance(closeAt - startAt);
    await clock.sleep(openAt - closeAt);
    await clock.advance(endAt - openAt);

    const schedules = await Promise.all(specs.map(({ id }) => scheduler.get(id)));
    const recording = recordingOf(
      schedules.filter((schedule) => schedule !== undefined),
      await scheduler.history(),
    );
    return { recording, axis: { stretches: stretchesBetween(startAt, endAt, recording.gaps), stepMs, time }, cutShort };
  } finally {
    await scheduler.stop();
  }
}
