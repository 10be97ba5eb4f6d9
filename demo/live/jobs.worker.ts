import type { Run } from 'misfire';
import { exposeJobs } from 'misfire/web-worker';

/** Long enough to be seen running, and to be killed half way. */
const WORK_MS = 500;

export const jobs = {
  /** Takes its time as a request would, without making one or warming the visitor's laptop. */
  work: ({ signal }: Run): Promise<void> =>
    new Promise((resolve, reject) => {
      setTimeout(resolve, WORK_MS);
      signal.addEventListener('abort', () => reject(signal.reason));
    }),
};

exposeJobs(jobs);
