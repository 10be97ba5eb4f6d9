/** The occurrences that one misfire covers. */
export interface Missed {
  /** How many. It may stop at 1,000 where counting means walking through them. */
  count: number;
  firstAt: number;
  lastAt: number;
}

/** What a job is given for one attempt. */
export interface Run<Data = unknown> {
  /** The same for every attempt of this run, and for no other run in any store: use it as an idempotency key. */
  readonly id: string;
  readonly scheduleId: string;
  /** The attempt's own copy of the schedule's `data`. */
  readonly data: Data;
  /** The occurrence being run. On a run that stands in for missed ones, the moment they were found. */
  readonly scheduledAt: number;
  readonly startedAt: number;
  /** Counts every start from 1, retries and recoveries alike. */
  readonly attempt: number;
  /** What this run stands in for, or `null` if it is an occurrence's own. */
  readonly missed: Missed | null;
  /** Aborts on a timeout, `stop`, `unschedule` or a takeover. After that the attempt's outcome is ignored. */
  readonly signal: AbortSignal;
}

// A method's parameter is compared both ways, which lets a job narrow its `data` without `any`.
export type Job = { job(run: Run): unknown }['job'];

/** Named functions. Their names type `job`, and their parameters type `data`. */
export type Jobs<J = Record<string, unknown>> = { readonly [Name in keyof J]: Job };

export type JobName<J> = keyof J & string;

export type DataOf<F> = F extends (run: infer R) => unknown ? (R extends { data: infer Data } ? Data : unknown) : never;
