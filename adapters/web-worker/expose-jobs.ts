import { expose } from 'comlink';
import type { Jobs } from '../../src/api/job.js';
import { type Execution, localRunner } from '../../src/runs/runner.js';
import { type Notice, pack, unpack, type WorkerApi, YIELDED } from './protocol.js';

/**
 * Offers jobs to the scheduler that spawned this worker. Call it once, after any top-level `await`. Outside a
 * dedicated worker it does nothing, so the same module can be imported by a service worker or a test.
 */
export function exposeJobs<J extends Jobs<J>>(jobs: J): void {
  const runner = localRunner(jobs);
  if (!('DedicatedWorkerGlobalScope' in globalThis)) return;
  const { port1, port2 } = new MessageChannel();
  const executions = new Map<number, Execution>();
  const api: WorkerApi = {
    run(key, start, data) {
      port1.postMessage(key);
      const ended: ReturnType<WorkerApi['run']> = new Promise((resolve) => {
        const execution = runner.execute(start, data, ({ outcome, value }) =>
          resolve(outcome === 'succeeded' ? { result: value } : { thrown: pack(value) }),
        );
        executions.set(key, execution);
      });
      if (executions.size > 1) port1.postMessage(YIELDED);
      return ended.finally(() => executions.delete(key));
    },
    abort(key, reason) {
      executions.get(key)?.abort(unpack(reason));
      executions.delete(key);
    },
  };
  expose(api, port1);

  // No event tells the page that a worker has closed itself.
  const close = self.close.bind(self);
  self.close = () => {
    postMessage({ misfire: 'closing' } satisfies Notice);
    close();
  };
  postMessage({ misfire: 'ready', names: [...runner.names], port: port2 } satisfies Notice, { transfer: [port2] });
}
