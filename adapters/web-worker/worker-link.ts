import { type Remote, wrap } from 'comlink';
import type { AttemptStart } from '../../src/api/events.js';
import { SchedulerError } from '../../src/errors.js';
import { type Ending, interruption, success } from '../../src/runs/finish.js';
import type { Execution } from '../../src/runs/runner.js';
import { NEVER, SECOND } from '../../src/units.js';
import { type Notice, pack, unpack, type WorkerApi, YIELDED } from './protocol.js';

const ANSWER_MS = SECOND;
/** For an answer that any of several healthy jobs may be holding up. */
const SLOW_ANSWER_MS = 10 * SECOND;

interface Pending {
  readonly end: (ending: Ending) => void;
  readonly begin: (() => void) | undefined;
  hasBegun: boolean;
  timeout: Ending | undefined;
}

/** One worker, from its spawning to its end. Every call to it settles, whatever becomes of it. */
export class WorkerLink {
  /** Resolves to the names of its jobs, or to `undefined` if it was ended first. */
  readonly loaded: Promise<string[] | undefined>;
  isEnded = false;

  readonly #terminate: () => void;
  readonly #pending = new Map<number, Pending>();
  readonly #questions = new Set<Promise<void>>();
  readonly #onEnded = new Set<() => void>();
  #port: MessagePort | undefined;
  #remote: Remote<WorkerApi> | undefined;
  #lastKey = 0;
  /** The job that began last, unless it is known to have yielded. */
  #holderKey = YIELDED;
  /** How many messages the worker has sent. */
  #heard = 0;

  constructor(worker: Worker) {
    // No event tells that a worker was terminated.
    this.#terminate = worker.terminate.bind(worker);
    worker.terminate = () => this.#die();
    this.loaded = new Promise((resolve, reject) => {
      const fail = (reason: string, cause?: unknown): void => {
        reject(new SchedulerError('worker-failed', `The worker did not load: ${reason}`, { cause }));
        this.#die();
      };
      this.#onEnded.add(() => resolve(undefined));
      worker.addEventListener(
        'error',
        (event) => this.#remote ?? fail(event.message || 'check its URL, its type and its imports.', event),
      );
      worker.addEventListener('message', ({ data }: MessageEvent<Notice | undefined>) => {
        if (data?.misfire === 'closing') fail('it closed itself.');
        if (data?.misfire !== 'ready' || this.#remote) return;
        this.#connect(data.port);
        resolve(data.names);
      });
    });
  }

  /** A worker that has yet to answer an abort may be stuck, and gets no more jobs. */
  get isReady(): boolean {
    return this.#remote !== undefined && !this.isEnded && this.#questions.size === 0;
  }

  /** Resolves once every abort is answered, or the worker has been ended for not answering. */
  async answered(): Promise<void> {
    while (this.#questions.size > 0) await Promise.all(this.#questions);
  }

  execute(start: AttemptStart, data: unknown, end: (ending: Ending) => void, begin?: () => void): Execution {
    const key = ++this.#lastKey;
    const pending: Pending = { end, begin, hasBegun: false, timeout: undefined };
    const finish = (ending: Ending): void => {
      if (this.#pending.delete(key)) end(pending.timeout ?? ending);
    };
    this.#pending.set(key, pending);
    this.#remote?.run(key, start, data).then(
      (reply) =>
        finish(
          'thrown' in reply ? { outcome: 'failed', value: unpack(reply.thrown), died: false } : success(reply.result),
        ),
      // The job is done, and only its result could not be cloned.
      () => finish(success(undefined)),
    );
    return {
      abort: (reason) => this.#pending.delete(key) && this.#ask(key, reason, () => {}),
      expire: (timeout) => {
        // It is still in the queue. The question aborts no job, and finds out whether the queue is stuck.
        if (!pending.hasBegun) return this.#ask(YIELDED, undefined, () => {});
        pending.timeout = timeout;
        this.#ask(key, timeout.value, () => finish(timeout));
      },
    };
  }

  /** Terminates the worker. `endingOf` says what becomes of each attempt in it. */
  end(endingOf: (pending: Pending) => Ending): void {
    if (this.isEnded) return;
    this.isEnded = true;
    this.#terminate();
    this.#port?.close();
    for (const pending of this.#pending.values()) pending.end(endingOf(pending));
    this.#pending.clear();
    for (const listener of this.#onEnded) listener();
  }

  #connect(port: MessagePort): void {
    this.#port = port;
    this.#remote = wrap<WorkerApi>(port);
    port.addEventListener('message', ({ data }: MessageEvent<unknown>) => {
      this.#heard++;
      if (typeof data !== 'number') return;
      this.#holderKey = data;
      const pending = this.#pending.get(data);
      if (!pending) return;
      pending.hasBegun = true;
      pending.begin?.();
    });
  }

  #ask(key: number, reason: unknown, onAnswer: () => void): void {
    const question = new Promise<void>((resolve) => {
      let [heard, silentMs] = [this.#heard, 0];
      const timer = setInterval(() => {
        silentMs = heard < this.#heard && this.#pending.size > 0 ? 0 : silentMs + ANSWER_MS;
        heard = this.#heard;
        if (silentMs >= this.#patienceMs) this.#replace();
      }, ANSWER_MS);
      const close = (): void => {
        clearInterval(timer);
        this.#onEnded.delete(close);
        this.#questions.delete(question);
        onAnswer();
        resolve();
      };
      this.#onEnded.add(close);
      this.#remote?.abort(key, pack(reason)).then(close, close);
    });
    this.#questions.add(question);
  }

  /** A job that is within its timeout has a right to the thread, and is not ended for the sake of another. */
  get #patienceMs(): number {
    const holder = this.#pending.get(this.#holderKey);
    if (holder) return holder.timeout ? ANSWER_MS : NEVER;
    const all = [...this.#pending.values()];
    const mayBeHealthy = this.#holderKey === YIELDED && all.length > 0 && all.every(({ timeout }) => !timeout);
    return mayBeHealthy ? SLOW_ANSWER_MS : ANSWER_MS;
  }

  #die(): void {
    this.end(({ hasBegun, timeout }) => timeout ?? interruption('its worker was ended', hasBegun));
  }

  /**
   * The worker is stuck, and one job has held up the others: the one that never yielded or, failing that, one that is
   * overdue. Only a sole suspect gets its timeout. Any other is counted a death, so that it is run alone, where the
   * blame is clear, if this keeps happening.
   */
  #replace(): void {
    const all = [...this.#pending.values()];
    const begun = all.filter(({ hasBegun }) => hasBegun);
    const overdue = begun.filter(({ timeout }) => timeout);
    const holder = this.#pending.get(this.#holderKey);
    const suspects = holder ? [holder] : overdue.length > 0 ? overdue : begun;
    // With no timeout, what the worker failed to answer was a `stop` or an `unschedule`.
    const isAtFault = all.some(({ timeout }) => timeout);
    this.end((pending) => {
      const isSuspect = isAtFault && suspects.includes(pending);
      if (isSuspect && suspects.length === 1 && pending.timeout) return pending.timeout;
      return interruption('its worker was stuck and was replaced', isSuspect);
    });
  }
}
