import type { AttemptEnd } from 'misfire';
import { SECOND } from '../format.js';
import type { LiveScheduler } from './live-scheduler.js';

const INTO_RUN_MS = 150;
const PATIENCE_MS = 15 * SECOND;

/** Starts a run, terminates the worker under it, and says what the scheduler made of that. */
export async function killWorkerMidRun(live: LiveScheduler): Promise<string> {
  const { scheduler } = live;
  const stops: (() => void)[] = [];
  const interruption = new Promise<AttemptEnd | undefined>((resolve) => {
    const after = (delayMs: number, action: () => void): void => {
      const timer = setTimeout(action, delayMs);
      stops.push(() => clearTimeout(timer));
    };
    after(PATIENCE_MS, () => resolve(undefined));
    stops.push(
      scheduler.on('attempt-start', () => after(INTO_RUN_MS, () => live.killWorker())),
      scheduler.on('attempt-end', (end) => end.outcome === 'interrupted' && resolve(end)),
    );
  });
  try {
    await scheduler.runNow('run-once');
    const end = await interruption;
    if (!end) return 'No run started in this tab, so its worker was spared. Another tab may have taken them all.';
    return `Killed the worker during a run of “${end.scheduleId}”. The run is not lost: a new worker makes attempt ${end.attempt + 1}.`;
  } finally {
    for (const stop of stops) stop();
  }
}
