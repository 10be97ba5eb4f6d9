import {
  type AttemptStart,
  type GapEntry,
  type HistoryEntry,
  type MisfireEntry,
  type Outcome,
  occurrences,
  type Schedule,
} from 'misfire';

/** An attempt that has ended or is under way, and the tab that made it if that is known. */
export interface Attempt extends AttemptStart {
  outcome: Outcome | 'running';
  tab?: string | undefined;
}

/** What a scheduler, real or simulated, has to tell. Both lists are oldest first. */
export interface Recording {
  schedules: Schedule[];
  attempts: Attempt[];
  misfires: MisfireEntry[];
  gaps: GapEntry[];
}

/** One misfire and what came of it. The dropped occurrences are always the oldest. */
export interface Episode {
  misfire: MisfireEntry;
  dropped: number;
  /** The first attempt of each run that made up for it. */
  catchUps: Attempt[];
  /** Occurrences of a `run-all` backlog that have yet to start. */
  waiting: number;
}

/** The past of one schedule. */
export interface Story {
  schedule: Schedule;
  attempts: Attempt[];
  episodes: Episode[];
}

/** Where the scheduler stops counting occurrences that it has to walk through. */
const WALK_LIMIT = 1000;

export function recordingOf(schedules: Schedule[], newestFirst: readonly HistoryEntry[]): Recording {
  const history = newestFirst.toReversed();
  return {
    schedules,
    attempts: history.filter((entry) => entry.type === 'attempt'),
    misfires: history.filter((entry) => entry.type === 'misfire'),
    gaps: history.filter((entry) => entry.type === 'gap'),
  };
}

export function storyOf(schedule: Schedule, recording: Recording): Story {
  const attempts = recording.attempts.filter(({ scheduleId }) => scheduleId === schedule.id);
  const episodes: Episode[] = [];
  for (const misfire of recording.misfires) {
    if (misfire.scheduleId !== schedule.id) continue;
    // Part of a backlog may expire while it is worked off. That is the same episode still.
    const previous = episodes.at(-1)?.misfire.missed;
    if (previous && misfire.missed.lastAt <= previous.lastAt) continue;
    const read = misfire.instruction === 'run-all' ? backlog : standIn;
    episodes.push(read(misfire, attempts, schedule));
  }
  return { schedule, attempts, episodes };
}

function standIn(misfire: MisfireEntry, attempts: Attempt[]): Episode {
  const run = attempts.find(({ missed }) => missed?.lastAt === misfire.missed.lastAt);
  return { misfire, dropped: misfire.missed.count - (run?.missed?.count ?? 0), catchUps: run ? [run] : [], waiting: 0 };
}

function backlog(misfire: MisfireEntry, attempts: Attempt[], schedule: Schedule): Episode {
  const { count, firstAt, lastAt } = misfire.missed;
  const catchUps = attempts.filter(
    (run) => run.attempt === 1 && run.scheduledAt >= firstAt && run.scheduledAt <= lastAt,
  );
  const waiting = upcoming({ ...schedule, count: undefined }, lastAt, Math.min(count, WALK_LIMIT)).length;
  const dropped = schedule.expireAfter === undefined ? 0 : Math.max(0, count - catchUps.length - waiting);
  return { misfire, dropped, catchUps, waiting };
}

/** Whether the true number of missed occurrences may be higher than the one reported. */
export function isUndercounted({ misfire }: Episode, { cron }: Schedule): boolean {
  return cron !== undefined && misfire.missed.count >= WALK_LIMIT;
}

/** The occurrences from `nextAt` on. With a `count`, only the next is sure to run. */
export function upcoming({ nextAt, cron, every, timeZone, count }: Schedule, until: number, limit: number): number[] {
  if (nextAt === null || nextAt > until) return [];
  const rhythm = cron !== undefined ? { cron } : every !== undefined ? { every } : undefined;
  if (!rhythm || count !== undefined) return [nextAt];
  return [...occurrences({ ...rhythm, timeZone, startAt: nextAt }, { after: nextAt - 1, until, limit })];
}

/** Every missed occurrence of an episode. Ask only when they are few. */
export function missedInstants({ misfire }: Episode, { cron, timeZone }: Schedule): number[] {
  const { count, firstAt, lastAt } = misfire.missed;
  if (cron !== undefined) return [...occurrences({ cron, timeZone }, { after: firstAt - 1, limit: count })];
  const stepMs = (lastAt - firstAt) / Math.max(1, count - 1);
  return Array.from({ length: count }, (_, index) => firstAt + index * stepMs);
}
