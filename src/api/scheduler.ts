import type { Clock } from '../clock/clock.js';
import type { RemoteJobs } from '../runs/runner.js';
import type { Store } from '../store/store.js';
import type { AttemptEntry, HistoryEntry, SchedulerEvents } from './events.js';
import type { DataOf, JobName, Jobs } from './job.js';
import type { Duration, Instruction, RunOptions, ScheduleSpec, Time, TimingFields } from './spec.js';

export type ScheduleState = 'active' | 'paused' | 'finished' | 'failed';

export interface ScheduleOf<Name, Data> extends TimingFields, RunOptions {
  id: string;
  job: Name;
  data: Data;
  at?: number;
  startAt?: number;
  endAt?: number;
  state: ScheduleState;
  /** The next occurrence that has not begun. It is in the past while the schedule is behind. */
  nextAt: number | null;
  /** Whether any instance has claimed a run of it. */
  running: boolean;
  retryAt: number | null;
  /** The unmet conditions that hold a due run back, as this instance sees them. */
  blockedBy: string[];
  /** The last attempt that ended. */
  lastRun: AttemptEntry | null;
}

/** A schedule as it reads back: a copy of its spec, with its progress. */
export type Schedule<J = Jobs, Name extends JobName<J> = JobName<J>> = Name extends unknown
  ? ScheduleOf<Name, DataOf<J[Name]>>
  : never;

export interface Filter {
  /** Any text, so that a job which an older release had can be named. */
  job?: string;
  group?: string;
  state?: ScheduleState;
}

/** An id, a filter with at least one field, or everything. */
export type Target = string | Filter | { all: true };

export interface ListOptions extends Filter {
  afterId?: string | undefined;
  limit?: number | undefined;
}

/** The options that every factory takes. */
export interface SharedOptions<J> {
  /** A plain object of functions, run in this thread, or `workerJobs(...)`. */
  jobs: J | RemoteJobs<J>;
  /** How many attempts this instance runs at once. Default: 10. */
  concurrency?: number | undefined;
  /**
   * How late an occurrence is missed. Default: 60 s (2 minutes in a Durable Object), or the time to the schedule's
   * following occurrence if that is shorter.
   */
  misfireThreshold?: Duration | undefined;
  /** Names for `requires`. Each is asked when a run is due and, while it says no, again with a backoff. */
  conditions?: Readonly<Record<string, () => boolean>> | undefined;
  /** How many entries `history` keeps. Default: 100. */
  historyLimit?: number | undefined;
  /** Default: `Date.now()` and `setTimeout`. Tests pass `testClock(...)`. */
  clock?: Clock | undefined;
}

export interface SchedulerOptions<J> extends SharedOptions<J> {
  store: Store;
}

export interface Scheduler<J = Jobs> {
  /** Declares a schedule, and resolves once it is committed. Declaring the same again changes nothing. */
  schedule<Name extends JobName<J>>(spec: { job: Name } & ScheduleSpec<J, NoInfer<Name>>): Promise<Schedule<J, Name>>;
  /** Declares up to 10,000 schedules, all or nothing. */
  scheduleMany(specs: readonly ScheduleSpec<J>[]): Promise<Schedule<J>[]>;
  /** Deletes schedules and aborts their running attempts. Resolves to the number deleted. */
  unschedule(target: Target): Promise<number>;
  /** Holds occurrences and retries, and lets a running attempt finish. Resolves to the number paused. */
  pause(target: Target): Promise<number>;
  /** Skips what a repeating schedule missed while paused, unless given a `misfire`. Resolves to the number resumed. */
  resume(target: Target, options?: { misfire?: Instruction | undefined }): Promise<number>;
  /** Stores one extra run, whatever the schedule's state. The timetable does not move. */
  runNow(id: string, options?: { scheduledAt?: Time | undefined }): Promise<Schedule<J>>;
  get(id: string): Promise<Schedule<J> | undefined>;
  /** In id order, and whole unless `limit` is given. */
  list(options?: ListOptions): Promise<Schedule<J>[]>;
  /** Recent attempts, misfires and gaps of all instances, newest first. */
  history(options?: { id?: string | undefined; limit?: number | undefined }): Promise<HistoryEntry[]>;
  /** Keeps running by timers. A fault is raised as `error` and tried again; only a newer store format rejects. */
  start(): Promise<void>;
  /** Aborts running attempts, leaves their runs to be picked up again, and releases the worker and the connection. */
  stop(): Promise<void>;
  /**
   * Starts what is due on entry, until `signal` aborts, and waits for those attempts. `wakeAt` says when to call
   * again; `null` is never.
   */
  runDue(options?: { signal?: AbortSignal | undefined }): Promise<{ wakeAt: number | null }>;
  /** Returns the function that unsubscribes. A listener that throws harms nothing. */
  on<Event extends keyof SchedulerEvents>(
    event: Event,
    listener: (payload: SchedulerEvents[Event]) => unknown,
  ): () => void;
}
