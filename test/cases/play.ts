// Plays a recorded case through the public API. It uses nothing of Node, so that it also runs in browsers and workerd.
import { createScheduler, type Run, type Store } from 'misfire';
import { testClock } from 'misfire/testing';

export interface Case {
  id: string;
  spec: object;
  declaredAt: string;
  down: [from: string, to: string][];
  horizon: string;
  expected: { runs: (string | [string, string])[]; misfires?: number; nextAt: string | null };
}

export function parseCases<Parsed = Case>(text: string): Parsed[] {
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

const iso = (at: number | string) => new Date(at).toISOString();

/** The case's answer, in the form that `play` gives it. */
export function expectedOf({ expected }: Case) {
  return {
    runs: expected.runs.map((run) => (typeof run === 'string' ? [iso(run), iso(run)] : run.map(iso))),
    misfires: expected.misfires ?? null,
    nextAt: expected.nextAt && iso(expected.nextAt),
  };
}

/** `open` gives a way into one store that is empty at first. Each window is a sleep, or a restart on that store. */
export async function play(given: Case, open: () => Store, windowsAre: 'sleep' | 'restart') {
  const clock = testClock(given.declaredAt);
  const windows = given.down.map((window) => window.map(Date.parse));
  const horizon = Date.parse(given.horizon);
  const runs: string[][] = [];
  let misfires = 0;
  const create = () => {
    const jobs = { note: (run: Run) => runs.push([iso(run.startedAt), iso(run.scheduledAt)]) };
    const created = createScheduler({ store: open(), jobs, clock });
    created.on('misfire', () => misfires++);
    return created;
  };

  let scheduler = create();
  await scheduler.schedule({ ...given.spec, id: 'case', job: 'note' } as never);
  for (let wakeAt = clock.now(); wakeAt <= horizon; ) {
    const now = clock.now();
    const window = windows.find(([from, to]) => from <= wakeAt && now < to);
    if (!window) {
      await clock.advance(wakeAt - now);
      wakeAt = (await scheduler.runDue()).wakeAt ?? Infinity;
      continue;
    }
    const [from, to] = window;
    await clock.advance(Math.max(0, from - now));
    if (windowsAre === 'restart') await scheduler.stop();
    await clock.sleep(to - clock.now());
    if (windowsAre === 'restart') scheduler = create();
    wakeAt = to;
  }
  const nextAt = (await scheduler.get('case'))?.nextAt ?? null;
  await scheduler.stop();
  return {
    runs,
    misfires: given.expected.misfires === undefined ? null : misfires,
    nextAt: nextAt === null ? null : iso(nextAt),
  };
}
