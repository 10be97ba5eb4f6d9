import { messageOf, refuse, SchedulerError, show } from '../errors.js';
import { suggest } from '../input/fields.js';
import { type Gate, gateOf, type LaneHead, PENDING_LANE } from '../ledger/lanes.js';
import type { Ledger } from '../ledger/ledger.js';
import type { Emitter } from '../scheduler/emitter.js';
import type { Settings } from '../scheduler/settings.js';
import { NEVER, SECOND } from '../units.js';

/** Knows which schedules this instance can serve: those whose job it has, and whose conditions hold. */
export class Gates {
  readonly #settings: Settings;
  readonly #emitter: Emitter;
  readonly #answers = new WeakMap<Ledger, Map<string, boolean>>();
  readonly #reported = new Set<string>();
  /** When to ask again about each lane that the last pass found blocked. */
  readonly #retries = new Map<string, number>();

  constructor(settings: Settings, emitter: Emitter) {
    this.#settings = settings;
    this.#emitter = emitter;
  }

  /** Refuses a declaration that this instance could never serve. */
  check({ job, requires }: Gate): void {
    const { runner, conditions } = this.#settings;
    if (!runner.names?.has(job)) refuse('job', job, `is not a job. ${suggest(job, [...(runner.names ?? [])])}`);
    for (const name of requires) {
      if (!conditions.has(name))
        refuse('requires', name, `is not a condition. ${suggest(name, [...conditions.keys()])}`);
    }
  }

  /** Each condition is asked once in a transaction. */
  unmet({ requires }: Gate, ledger: Ledger): string[] {
    const answers = this.#answers.get(ledger) ?? new Map<string, boolean>();
    this.#answers.set(ledger, answers);
    return requires.filter((name) => {
      if (!answers.has(name)) answers.set(name, this.#ask(name));
      return !answers.get(name);
    });
  }

  isOpen(gate: Gate, ledger: Ledger): boolean {
    return this.#hasJob(gate) && (gate.requires.length === 0 || this.unmet(gate, ledger).length === 0);
  }

  /** The lanes that are due and open. Notes the due ones that are blocked. */
  survey(ledger: Ledger): LaneHead[] {
    const { meta, now } = ledger;
    const open: LaneHead[] = [];
    if (this.#retries.size > 0) this.#retries.clear();
    for (const head of meta.lanes) {
      if (head.lane === PENDING_LANE) continue;
      const gate = gateOf(head.lane);
      if (!this.#hasJob(gate)) {
        this.#reportOnce(
          `job ${gate.job}`,
          'unknown-job',
          `There is no job ${show(gate.job)} here. Its schedules are kept for an instance that has it.`,
        );
      } else if (head.dueAt <= ledger.horizon) {
        if (this.isOpen(gate, ledger)) open.push(head);
        else this.#block(ledger, head, head.blockedAt ?? now);
      }
    }
    return open;
  }

  /** When an open lane is next due. */
  dueAt(heads: readonly LaneHead[]): number {
    let at = NEVER;
    for (const { lane, dueAt } of heads) {
      if (dueAt < at && !this.#retries.has(lane) && (lane === PENDING_LANE || this.#hasJob(gateOf(lane)))) at = dueAt;
    }
    return at;
  }

  /** Somebody has just put a schedule in this lane, perhaps because its conditions now hold. */
  askAgain(lane: string | null): void {
    if (lane !== null) this.#retries.delete(lane);
  }

  /** When to look at a blocked lane again. */
  retryAt(heads: readonly LaneHead[]): number {
    let at = NEVER;
    if (this.#retries.size > 0) {
      for (const { lane, dueAt } of heads) at = Math.min(at, Math.max(dueAt, this.#retries.get(lane) ?? NEVER));
    }
    return at;
  }

  // The wait is as long as the blockage so far. That doubles it with no counter to lose when the instance restarts.
  #block(ledger: Ledger, head: LaneHead, blockedAt: number): void {
    const { meta, now } = ledger;
    const waitMs = Math.min(Math.max(now - blockedAt, SECOND), this.#settings.limits.defaultThresholdMs / 2);
    this.#retries.set(head.lane, now + waitMs);
    if (head.blockedAt !== null) return;
    meta.lanes = meta.lanes.map((other) => (other === head ? { ...head, blockedAt } : other));
    ledger.metaChanged = true;
  }

  /** Until a worker has said what it has, it is taken to have everything. */
  #hasJob({ job }: Gate): boolean {
    return this.#settings.runner.names?.has(job) ?? true;
  }

  #ask(name: string): boolean {
    try {
      const answer = this.#settings.conditions.get(name)?.();
      if (!(answer instanceof Promise)) return Boolean(answer);
      answer.catch(() => {});
      throw new Error('It returned a promise. Keep the answer in a variable, and return that.');
    } catch (cause) {
      this.#reportOnce(
        `condition ${name}`,
        'condition-failed',
        `The condition ${show(name)} counts as unmet: ${messageOf(cause)}`,
        cause,
      );
      return false;
    }
  }

  #reportOnce(subject: string, code: 'unknown-job' | 'condition-failed', message: string, cause?: unknown): void {
    if (this.#reported.has(subject)) return;
    this.#reported.add(subject);
    this.#emitter.emit('error', new SchedulerError(code, message, { cause }));
  }
}
