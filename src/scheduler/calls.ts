import type { SchedulerError } from '../errors.js';
import { type Ledger, SLICE, type Steps } from '../ledger/ledger.js';
import type { Read } from '../store/store.js';
import type { Work } from './session.js';

/** A method's share of a transaction. */
export type Call<Value> = { readonly needsJobs: boolean } & (
  | {
      /** The one schedule it is about, if that may exist. Such calls share a commit with their neighbours. */
      readonly id: string | undefined;
      /** If it throws, it has changed nothing. */
      readonly apply: (ledger: Ledger) => Value;
    }
  | { readonly steps: (ledger: Ledger) => Steps<Value> }
);

interface Waiting {
  readonly call: Call<unknown>;
  readonly resolve: (value: never) => void;
  readonly reject: (error: unknown) => void;
  /** What the call came to, while its commit is under way. */
  value: unknown;
  refusal: unknown;
}

/** The calls that wait for the store, in the order in which they were made. */
export class Calls {
  #queue: Waiting[] = [];

  get length(): number {
    return this.#queue.length;
  }

  get firstNeedsJobs(): boolean {
    return this.#queue[0]?.call.needsJobs === true;
  }

  add<Value>(call: Call<Value>): Promise<Value> {
    return new Promise((resolve, reject) =>
      this.#queue.push({ call, resolve, reject, value: undefined, refusal: undefined }),
    );
  }

  /** Rejects the calls that cannot be checked, because nobody knows which jobs there are. */
  rejectNeedy(fault: SchedulerError): void {
    for (const { call, reject } of this.#queue) if (call.needsJobs) reject(fault);
    this.#queue = this.#queue.filter(({ call }) => !call.needsJobs);
  }

  /** The first call, and those behind it that can share its commit. */
  take(knowsJobs: boolean): Batch {
    let count = 0;
    for (const { call } of this.#queue) {
      if (count === SLICE || 'steps' in call || (call.needsJobs && !knowsJobs)) break;
      count++;
    }
    return new Batch(this.#queue.splice(0, Math.max(1, count)));
  }
}

/** Calls that share a transaction. */
class Batch implements Work<Ledger> {
  /** See `Ledger.specimen`. */
  static readonly specimen: Batch = new Batch([]);

  readonly reads: readonly Read[];
  readonly #members: readonly Waiting[];

  constructor(members: readonly Waiting[]) {
    const ids: string[] = [];
    for (const { call } of members) if ('id' in call && call.id !== undefined) ids.push(call.id);
    this.reads = ids.length > 0 ? [{ type: 'ids', ids }] : [];
    this.#members = members;
  }

  get size(): number {
    return this.#members.length;
  }

  *steps(ledger: Ledger, results: unknown[][]): Steps<Ledger> {
    ledger.admitAll(results[0]);
    for (const member of this.#members) {
      const { call } = member;
      member.refusal = undefined;
      if ('steps' in call) {
        member.value = yield* call.steps(ledger);
        continue;
      }
      try {
        member.value = call.apply(ledger);
      } catch (error) {
        member.refusal = error;
      }
    }
    return ledger;
  }

  answer(): void {
    for (const { value, refusal, resolve, reject } of this.#members) {
      if (refusal) reject(refusal);
      else resolve(value as never);
    }
  }

  fail(fault: SchedulerError): void {
    for (const { reject } of this.#members) reject(fault);
  }
}
