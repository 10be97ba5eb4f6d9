import type { AttemptStart } from '../../src/api/events.js';
import type { Jobs } from '../../src/api/job.js';
import { refuse, SchedulerError } from '../../src/errors.js';
import { type Ending, interruption } from '../../src/runs/finish.js';
import { CREATE_RUNNER, type Execution, type RemoteJobs, type Runner } from '../../src/runs/runner.js';
import { SECOND } from '../../src/units.js';
import { WorkerLink } from './worker-link.js';

const LOAD_MS = 10 * SECOND;
const NOT_READY = 'The worker was not ready in 10 s. Does it call exposeJobs, and does spawn make a new one each time?';

/**
 * Jobs that execute in a Web Worker, which offers them with `exposeJobs`. `spawn` is called when the worker is first
 * needed, and again whenever it has to be replaced.
 */
export function workerJobs<J extends Jobs<J> = Jobs>(spawn: () => Worker): RemoteJobs<J> {
  if (typeof spawn !== 'function')
    refuse('spawn', spawn, 'is not allowed. Give a function, like () => new Worker(...).');
  return { [CREATE_RUNNER]: () => new WorkerRunner(spawn) };
}

class WorkerRunner implements Runner {
  names: ReadonlySet<string> | undefined;

  readonly #spawn: () => Worker;
  #link: WorkerLink | undefined;

  constructor(spawn: () => Worker) {
    this.#spawn = spawn;
  }

  get isReady(): boolean {
    return this.#link?.isReady === true && this.names !== undefined;
  }

  async prepare(): Promise<void> {
    if (this.#link && !this.#link.isEnded) {
      const link = this.#link;
      await link.answered();
      if (link !== this.#link) return;
    }
    if (!this.#link || this.#link.isEnded) {
      const worker = this.#spawn();
      if (typeof worker?.terminate !== 'function')
        refuse('spawn', worker, 'was returned. Return a new Worker, and not a promise.');
      this.#link = new WorkerLink(worker);
    }
    const link = this.#link;
    let timer: ReturnType<typeof setTimeout> | undefined;
    // On a slow network the worker goes on loading, and a later try finds it ready.
    const tooLate = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new SchedulerError('worker-failed', NOT_READY)), LOAD_MS);
    });
    const names = await Promise.race([link.loaded, tooLate]).finally(() => clearTimeout(timer));
    if (names) this.names = new Set(names);
  }

  execute(start: AttemptStart, data: unknown, end: (ending: Ending) => void, begin?: () => void): Execution {
    return (this.#link as WorkerLink).execute(start, data, end, begin);
  }

  async close(): Promise<void> {
    const link = this.#link;
    this.#link = undefined;
    // Jobs get to see their signals abort.
    await link?.answered();
    link?.end(() => interruption('the scheduler was stopped', false));
  }
}
