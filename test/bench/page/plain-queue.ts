// What an app would write for itself: an idb queue with one transaction to claim each task and one to finish it.
import { wrap } from 'comlink';
import { openDB } from 'idb';
import { range, timed } from '../measure.js';

const open = (name: string, isIndexed: boolean) =>
  openDB(name, 1, {
    upgrade(database) {
      const tasks = database.createObjectStore('tasks', { keyPath: 'id' });
      if (isIndexed) tasks.createIndex('dueAt', 'dueAt');
    },
  });

async function putAll(database: Awaited<ReturnType<typeof open>>, tasks: object[]): Promise<void> {
  const tx = database.transaction('tasks', 'readwrite');
  for (const task of tasks) void tx.store.put(task);
  await tx.done;
}

export async function timeRawPuts(name: string, tasks: object[]): Promise<number> {
  const database = await open(name, false);
  return timed(() => putAll(database, tasks)).finally(() => database.close());
}

/** Ten tasks at a time, in a worker, as the scheduler runs them. */
export async function timePlainDrain(name: string, tasks: object[]): Promise<number> {
  const database = await open(name, true);
  const worker = new Worker(new URL('./plain.worker.ts', import.meta.url), { type: 'module' });
  const jobs = wrap<{ note(task: object): void }>(worker);
  await jobs.note({});
  await putAll(
    database,
    tasks.map((task) => ({ ...task, dueAt: Date.now() })),
  );
  const work = async () => {
    for (;;) {
      const tx = database.transaction('tasks', 'readwrite');
      const task = await tx.store.index('dueAt').get(IDBKeyRange.upperBound(Date.now()));
      if (!task) return;
      await Promise.all([tx.store.put({ ...task, dueAt: Date.now() + 600_000 }), tx.done]);
      await jobs.note(task);
      await database.delete('tasks', task.id);
    }
  };
  const ms = await timed(() => Promise.all(range(10).map(work)));
  worker.terminate();
  database.close();
  return ms;
}
