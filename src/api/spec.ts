import type { DataOf, JobName, Jobs } from './job.js';

/** Milliseconds, or text such as `'90s'`, `'1h30m'` or `'15 minutes'`. */
export type Duration = number | string;

/** A `Date`, epoch milliseconds or ISO 8601. Text with no offset is read in the schedule's zone. */
export type Time = Date | number | string;

/** Instructions that leave the timetable where it is. Every timing takes them. */
export type SteadyInstruction =
  | 'smart'
  | 'run-all'
  | 'ignore-misfires'
  | 'run-once'
  | 'fire-and-proceed'
  | 'skip'
  | 'do-nothing'
  | 'next-with-existing-count'
  | 'next-with-remaining-count';

/** Instructions that count the timetable from the catch-up. Cron and windows, being tied to the clock, take none. */
export type RestartingInstruction = 'now-with-existing-count' | 'now-with-remaining-count' | 'fire-now';

export type Instruction = SteadyInstruction | RestartingInstruction;

/** On each listed day: `from`, then in steps of `every`, up to and including `to`. It may cross midnight. */
export interface DailyWindow {
  from: string;
  to: string;
  /** Names such as `'mon'`, of the days on which the window opens. Default: all. */
  weekdays?: readonly string[] | undefined;
}

/** Instants that are not occurrences. A rule is read in the schedule's zone unless it names its own. */
export type ExcludeRule = { timeZone?: string | undefined } & (
  | { dates: readonly string[] }
  | { weekdays: readonly string[] }
  | { monthDays: readonly number[] }
  | { between: readonly [from: string, to: string] }
  | { cron: string }
);

/** Every field that says when. `Timing` lists the combinations that make sense. */
export interface TimingFields {
  /** Once, at this time. */
  at?: Time | undefined;
  /** Once, this long after it is declared. */
  after?: Duration | undefined;
  /** Up to hours: elapsed time. From days to years: the same time on the wall clock. At least 10 ms. */
  every?: Duration | undefined;
  window?: DailyWindow | undefined;
  /** Five, six (seconds first) or seven fields, or a nickname such as `'@daily'`. */
  cron?: string | undefined;
  /** How cron numbers the weekdays: 1 is Monday in `'unix'` (the default) and Sunday in `'quartz'`. */
  dialect?: 'unix' | 'quartz' | undefined;
  /** Default: when the timing is first declared, so a bare `every` runs at once. */
  startAt?: Time | undefined;
  /** The last instant that may be an occurrence. Default: none. */
  endAt?: Time | undefined;
  /** The number of runs. Default: endless. */
  count?: number | undefined;
  /** An IANA name. Default: the device's zone, followed through travel. */
  timeZone?: string | undefined;
  exclude?: readonly ExcludeRule[] | undefined;
}

interface Once extends TimingFields {
  every?: undefined;
  window?: undefined;
  cron?: undefined;
  startAt?: undefined;
}

interface Repeating extends TimingFields {
  at?: undefined;
  after?: undefined;
}

export interface AtTiming extends Once {
  at: Time;
  after?: undefined;
}

export interface AfterTiming extends Once {
  after: Duration;
  at?: undefined;
}

export interface IntervalTiming extends Repeating {
  every: Duration;
  window?: undefined;
  cron?: undefined;
}

export interface WindowTiming extends Repeating {
  every: Duration;
  window: DailyWindow;
  cron?: undefined;
}

export interface CronTiming extends Repeating {
  cron: string;
  every?: undefined;
  window?: undefined;
}

export type Timing = AtTiming | AfterTiming | IntervalTiming | WindowTiming | CronTiming;

export interface RetryOptions {
  /** How many attempts may fail, the first included. Default: 3, or `Infinity` under `run-all`. */
  attempts?: number | undefined;
  /** The wait after the first failure, doubled after each one. Default: `'10s'`. */
  delay?: Duration | undefined;
  /** Default: `'1h'`. */
  maxDelay?: Duration | undefined;
}

/** Every field that says how. */
export interface RunOptions {
  /** What happens to missed occurrences. Default: one run stands in for them. */
  misfire?: Instruction | undefined;
  /** How late an occurrence is missed. Default: the scheduler's. */
  misfireThreshold?: Duration | undefined;
  /** Drops occurrences and retries that are this late, under any instruction. Default: never. */
  expireAfter?: Duration | undefined;
  /** Retries are stored, so they survive a restart. Later occurrences wait behind one. */
  retry?: RetryOptions | undefined;
  /** Awake time after which `signal` aborts and the attempt fails. Default: `'10m'`. */
  timeout?: Duration | undefined;
  /** `true` (the default): an attempt cut short by a crash is made again. `false`: one attempt only, come what may. */
  recover?: boolean | undefined;
  /** `'wait'` (the default): one run at a time, over all instances. `'allow'`: runs start in order without waiting. */
  overlap?: 'wait' | 'allow' | undefined;
  /** Conditions that must hold for a run to start. Waiting costs no attempt. */
  requires?: readonly string[] | undefined;
  /** Among due runs, higher starts first. Default: 0. */
  priority?: number | undefined;
  /** A random delay up to this, drawn once per run and stored. It is not lateness. Default: none. */
  jitter?: Duration | undefined;
  /** A label for filters. */
  group?: string | undefined;
}

interface Declaration<Name> extends RunOptions {
  /** Up to 256 characters. Without one an id is generated, and the schedule is deleted when it finishes. */
  id?: string | undefined;
  job: Name;
  /** For an id that exists: leave it alone, or start it afresh. Default: update what changed, keeping progress. */
  ifExists?: 'keep' | 'replace' | undefined;
}

/** JSON, up to 64 KiB. */
type DataField<Data> = undefined extends Data ? { data?: Data } : { data: Data };

interface Steady {
  misfire?: SteadyInstruction | undefined;
}

/** What `schedule` takes. */
export type ScheduleSpec<J = Jobs, Name extends JobName<J> = JobName<J>> = Name extends unknown
  ? Declaration<Name> &
      DataField<DataOf<J[Name]>> &
      (AtTiming | AfterTiming | IntervalTiming | (WindowTiming & Steady) | (CronTiming & Steady))
  : never;
