import type { AttemptEntry } from '../api/events.js';
import type { GapDetector } from '../clock/gap-detector.js';
import { SchedulerError } from '../errors.js';
import { type Ending, interruption, startOf } from '../runs/finish.js';
import type { Execution, Runner } from '../runs/runner.js';
import type { Emitter } from '../scheduler/emitter.js';
import type { Plan } from '../schedules/plan.js';
import type { ClaimedRun, ScheduleRecord } from '../schedules/record.js';
import { dataOf } from '../schedules/view.js';
import { NEVER } from '../units.js';

/** A run that a pass has claimed. */
export interface Claimed {
  readonly record: ScheduleRecord;
  readonly plan: Plan;
  readonly run: ClaimedRun;
}

/** One of this instance's attempts, from its start until its ending is committed. */
export interface Attempt extends Claimed {
  /** The number of the pass that claimed it. */
  readonly pass: number;
  /** In awake time. */
  deadlineMs: number;
  execution: Execution | undefined;
  /** The first ending counts: what a job does after its timeout changes nothing. */
  ending: Ending | undefined;
}

/** The attempts that this instance has under way. */
export class Attempts {
  all: Attempt[] = [];

  readonly #runner: Runner;
  readonly #detector: GapDetector;
  readonly #emitter: Emitter;
  readonly #onEnding: (attempt: Attempt) => void;

  constructor(runner: Runner, detector: GapDetector, emitter: Emitter, onEnding: (attempt: Attempt) => void) {
    this.#runner = runner;
    this.#detector = detector;
    this.#emitter = emitter;
    this.#onEnding = onEnding;
  }

  /** The awake time at which the next one times out. */
  get deadlineMs(): number {
    let deadlineMs = NEVER;
    for (const attempt of this.all) if (!attempt.ending) deadlineMs = Math.min(deadlineMs, attempt.deadlineMs);
    return deadlineMs;
  }

  start({ record, plan, run }: Claimed, pass: number): void {
    const deadlineMs = this.#detector.awakeMs + plan.timeoutMs;
    const attempt: Attempt = { record, plan, run, pass, deadlineMs, execution: undefined, ending: undefined };
    this.all.push(attempt);
    if (this.#emitter.has('attempt-start')) this.#emitter.emit('attempt-start', startOf(record.id, plan.job, run));
    // A listener, or the job's first lines, may stop the scheduler.
    if (attempt.ending) return;
    let isOwnEnding = false;
    const end = (ending: Ending): void => {
      isOwnEnding = this.#end(attempt, ending);
    };
    // The wait behind a neighbour is no part of the timeout.
    const begin = (): void => {
      this.#detector.observe();
      attempt.deadlineMs = this.#detector.awakeMs + plan.timeoutMs;
    };
    attempt.execution = this.#runner.execute(startOf(record.id, plan.job, run), dataOf(record), end, begin);
    const ending = attempt.ending as Ending | undefined;
    if (!ending) begin();
    else if (!isOwnEnding) attempt.execution.abort(ending.value);
  }

  expire(): void {
    for (const attempt of this.all) {
      if (attempt.ending || attempt.deadlineMs > this.#detector.awakeMs) continue;
      const value = new SchedulerError(
        'timed-out',
        `The attempt took longer than its timeout of ${attempt.plan.timeoutMs} ms.`,
      );
      const timeout: Ending = { outcome: 'timed-out', value, died: false };
      attempt.deadlineMs = NEVER;
      if (attempt.execution?.expire) attempt.execution.expire(timeout);
      else this.cutShort(attempt, timeout);
    }
  }

  /** Interrupts every attempt, or those of one schedule. */
  interrupt(why: string, scheduleId?: string): void {
    for (const attempt of this.all) {
      if (!attempt.ending && (scheduleId ?? attempt.record.id) === attempt.record.id)
        this.cutShort(attempt, interruption(why, false));
    }
  }

  cutShort(attempt: Attempt, ending: Ending): void {
    if (this.#end(attempt, ending)) attempt.execution?.abort(ending.value);
  }

  /** Tells listeners how an attempt ended. */
  announce(entry: AttemptEntry, { outcome, value }: Ending): void {
    if (!this.#emitter.has('attempt-end')) return;
    const { type: _, missed, ...fields } = entry;
    const [result, error] = outcome === 'succeeded' ? [value, undefined] : [undefined, value];
    this.#emitter.emit('attempt-end', { ...fields, missed: missed && { ...missed }, result, error });
  }

  #end(attempt: Attempt, ending: Ending): boolean {
    if (attempt.ending) return false;
    attempt.ending = ending;
    this.#onEnding(attempt);
    return true;
  }
}
