import type { SchedulerError } from '../errors.js';
import type { Missed } from './job.js';

/** A stretch of 5 s or more in which no instance was alive. For `clock-back`, `to` is before `from`. */
export interface Gap {
  from: number;
  to: number;
  cause: 'suspend' | 'restart' | 'clock-back';
}

/** The first name in each row of the instruction table. */
export type InstructionName =
  | 'run-all'
  | 'run-once'
  | 'skip'
  | 'next-with-remaining-count'
  | 'now-with-existing-count'
  | 'now-with-remaining-count';

export type MisfireCause = 'down' | 'busy' | 'past' | 'paused' | 'blocked';

/** One discovery of missed occurrences. `missed` includes those that `expireAfter` dropped. */
export interface Misfire {
  scheduleId: string;
  instruction: InstructionName;
  missed: Missed;
  cause: MisfireCause;
}

export type Outcome = 'succeeded' | 'failed' | 'timed-out' | 'interrupted';

export interface AttemptStart {
  /** The run's id. */
  id: string;
  scheduleId: string;
  job: string;
  scheduledAt: number;
  startedAt: number;
  attempt: number;
  missed: Missed | null;
}

interface Ended extends AttemptStart {
  endedAt: number;
  outcome: Outcome;
  /** When the run's next attempt is due, or `null` if there is none. */
  retryAt: number | null;
}

export interface AttemptEnd extends Ended {
  /** What the job threw, or a `SchedulerError` for a timeout or an interruption. */
  error: unknown;
  /** What the job returned. It is not stored. */
  result: unknown;
}

/** An attempt as the store remembers it. */
export interface AttemptEntry extends Ended {
  type: 'attempt';
  error: { name: string; message: string } | null;
}

export interface MisfireEntry extends Misfire {
  type: 'misfire';
  foundAt: number;
}

export interface GapEntry extends Gap {
  type: 'gap';
}

export type HistoryEntry = AttemptEntry | MisfireEntry | GapEntry;

export interface SchedulerEvents {
  gap: Gap;
  /** Raised by the instance that found it. */
  misfire: Misfire;
  /** This instance's attempts only. `history` has everyone's. */
  'attempt-start': AttemptStart;
  'attempt-end': AttemptEnd;
  /** These schedules changed, in this instance or another. */
  change: { ids: string[] };
  /** With no listener it goes to `console.error`. */
  error: SchedulerError;
}
