import type { SchedulerError } from '../errors.js';
import type { Attempt } from '../pass/attempts.js';
import { NEVER } from '../units.js';

/** The terms of one `runDue`, or of one alarm. */
export interface Terms {
  readonly signal?: AbortSignal | undefined;
  /**
   * An alarm starts what comes due while it lasts, up to this many runs in this much time. If more is due then, it ends
   * at once, and leaves the running attempts for the next alarm to wait for.
   */
  readonly budget?: { readonly starts: number; readonly ms: number };
}

interface Errand extends Terms {
  /** Aborts when the instance is stopped. */
  readonly shift: AbortSignal;
  readonly resolve: (wakeAt: number) => void;
  readonly reject: (fault: SchedulerError) => void;
  /** Set by its first pass. */
  beganAt: number | undefined;
  firstPass: number;
  startsLeft: number;
}

/** How things stand after a pass. */
export interface Standing {
  readonly now: number;
  readonly attempts: readonly Attempt[];
  /** When there is next something that this instance could start. */
  readonly dueAt: number;
  readonly isFull: boolean;
  readonly wakeAt: number;
}

/** The calls that drive an instance for a while without starting it. */
export class Errands {
  #all: Errand[] = [];

  get isEmpty(): boolean {
    return this.#all.length === 0;
  }

  /** Whether one of them takes on work that comes due. */
  get isLive(): boolean {
    return this.#all.some((errand) => errand.budget);
  }

  add(terms: Terms, shift: AbortSignal): Promise<number> {
    return new Promise((resolve, reject) => {
      this.#all.push({
        ...terms,
        shift,
        resolve,
        reject,
        beganAt: undefined,
        firstPass: NEVER,
        startsLeft: terms.budget?.starts ?? Infinity,
      });
    });
  }

  /** What they allow the pass that is about to begin. */
  mandate(pass: number, now: number, canBegin: boolean): { starts: number; horizon: number; requeueBy: number } {
    let [starts, horizon, requeueBy] = [0, -NEVER, NEVER];
    for (const errand of this.#all) {
      if (errand.beganAt === undefined && (canBegin || allowance(errand, now) === 0)) {
        errand.beganAt = now;
        errand.firstPass = errand.budget ? 0 : pass;
      }
      starts = Math.max(starts, allowance(errand, now));
      horizon = Math.max(horizon, horizonOf(errand));
      requeueBy = Math.min(requeueBy, horizonOf(errand));
    }
    return { starts, horizon: this.isEmpty ? NEVER : horizon, requeueBy };
  }

  spend(starts: number): void {
    for (const errand of this.#all) errand.startsLeft = Math.max(0, errand.startsLeft - starts);
  }

  /** Resolves those that have nothing left to start or to wait for. */
  conclude({ now, attempts, dueAt, isFull, wakeAt }: Standing): void {
    this.#all = this.#all.filter((errand) => {
      if (errand.beganAt === undefined) return true;
      const horizon = horizonOf(errand);
      const hasWork = dueAt <= Math.min(now, horizon);
      const isBusy = attempts.some(({ pass, run }) => pass >= errand.firstPass && run.readyAt <= horizon);
      const handsOver = errand.budget && hasWork && !isFull && attempts.every(({ ending }) => !ending);
      const goesOn = allowance(errand, now) > 0 ? hasWork || isBusy : isBusy && !handsOver;
      if (!goesOn) errand.resolve(Math.max(wakeAt, now));
      return goesOn;
    });
  }

  fail(fault: SchedulerError): void {
    for (const { reject } of this.#all.splice(0)) reject(fault);
  }
}

function horizonOf({ budget, beganAt }: Errand): number {
  return budget ? NEVER : (beganAt ?? NEVER);
}

function allowance({ signal, shift, budget, beganAt, startsLeft }: Errand, now: number): number {
  return signal?.aborted || shift.aborted || (budget && now - (beganAt ?? now) >= budget.ms) ? 0 : startsLeft;
}
