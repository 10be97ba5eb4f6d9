import type { AttemptStart } from '../api/events.js';
import type { Job, Run } from '../api/job.js';
import { readFunctions } from '../input/fields.js';
import { LAST_INSTANT } from '../units.js';
import { type Ending, success } from './finish.js';

export interface Execution {
  abort(reason: unknown): void;
  /**
   * Present where one job can hold up another. Aborts the job and ends it soon: with `timeout`, unless the fault turns
   * out to be a neighbour's. A job that has not begun is left to begin.
   */
  expire?(timeout: Ending): void;
}

/** Where jobs execute. */
export interface Runner {
  /** The jobs it has. Unknown until it has been ready once. */
  readonly names: ReadonlySet<string> | undefined;
  /** Whether a job given to it now would start at once. */
  readonly isReady: boolean;
  /** Always settles. If the runner is closed meanwhile, it resolves without being ready. */
  prepare(): Promise<void>;
  /** `end` is called once, unless the job never returns. A runner in which jobs queue calls `begin` when this one does. */
  execute(start: AttemptStart, data: unknown, end: (ending: Ending) => void, begin?: () => void): Execution;
  /** Frees what it holds. It can be prepared again. */
  close(): Promise<void>;
}

export const CREATE_RUNNER: unique symbol = /* @__PURE__ */ Symbol.for('misfire.createRunner');

/** Jobs that execute somewhere else, as `workerJobs` returns them. */
export interface RemoteJobs<J> {
  /** The parameter only carries the jobs' type. */
  readonly [CREATE_RUNNER]: (typed?: J) => Runner;
}

export function runnerFor(jobs: unknown): Runner {
  return (jobs as Partial<RemoteJobs<unknown>> | undefined)?.[CREATE_RUNNER]?.() ?? localRunner(jobs);
}

/** Runs plain functions in this thread. */
export function localRunner(jobs: unknown): Runner & { names: ReadonlySet<string> } {
  const functions = readFunctions<Job>('jobs', jobs);
  return {
    names: new Set(functions.keys()),
    isReady: true,
    prepare: async () => {},
    close: async () => {},
    execute(start, data, end) {
      const run = new RunContext(start, data);
      const succeed = (value: unknown): void => end(success(value));
      const fail = (value: unknown): void => end({ outcome: 'failed', value, died: false });
      try {
        const result = (functions.get(start.job) as Job).call(jobs, run as unknown as Run);
        if (isThenable(result)) Promise.resolve(result).then(succeed, fail);
        else succeed(result);
      } catch (error) {
        fail(error);
      }
      return { abort: (reason) => RunContext.controllerOf(run).abort(reason) };
    },
  };
}

function isThenable(value: unknown): boolean {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
}

/** A controller costs more than all the rest of a run, so only a job that reads its signal gets one. */
class RunContext implements Omit<Run, 'signal'> {
  static readonly #signal: PropertyDescriptor = {
    enumerable: true,
    get(this: RunContext): AbortSignal {
      return RunContext.controllerOf(this).signal;
    },
  };

  /** See `Ledger.specimen`. */
  static readonly specimen: RunContext = new RunContext(
    { id: '', scheduleId: '', job: '', scheduledAt: LAST_INSTANT, startedAt: LAST_INSTANT, attempt: 1, missed: null },
    undefined,
  );

  static controllerOf(run: RunContext): AbortController {
    run.#controller ??= new AbortController();
    return run.#controller;
  }

  readonly id: string;
  readonly scheduleId: string;
  readonly data: unknown;
  readonly scheduledAt: number;
  readonly startedAt: number;
  readonly attempt: number;
  readonly missed: Run['missed'];
  #controller: AbortController | undefined;

  constructor(start: AttemptStart, data: unknown) {
    this.id = start.id;
    this.scheduleId = start.scheduleId;
    this.data = data;
    this.scheduledAt = start.scheduledAt;
    this.startedAt = start.startedAt;
    this.attempt = start.attempt;
    this.missed = start.missed;
    // An own property, so that `{ ...run }` keeps it.
    Object.defineProperty(this, 'signal', RunContext.#signal);
  }
}
