import { readName } from '../../src/input/fields.js';
import type { Store, Transaction } from '../../src/store/store.js';
import { broadcast } from '../browser/broadcast.js';
import { FreezeGuard } from '../browser/freeze-guard.js';
import { listen } from '../browser/lifecycle.js';
import { type Database, openDatabase, read, write } from './database.js';

/** What browsers throw when the connection was closed underneath a transaction. */
const CONNECTION_LOST = ['InvalidStateError', 'TransactionInactiveError', 'UnknownError', 'AbortError'];

/** Keeps schedules in the IndexedDB database `misfire:<name>`. */
export function indexedDbStore(name: string): Store {
  const databaseName = `misfire:${readName('name', name)}`;
  let connection: Promise<Database> | undefined;

  function disconnect(): void {
    connection?.then((database) => database.close()).catch(() => {});
    connection = undefined;
  }

  async function attempt(begin: () => Transaction, frozen: AbortSignal, mayRetry: boolean): Promise<void> {
    let database: Database | undefined;
    try {
      connection ??= openDatabase(databaseName, disconnect);
      database = await connection;
      frozen.throwIfAborted();
      await drive(database, begin(), frozen);
    } catch (error) {
      const isLost = CONNECTION_LOST.includes((error as Error | null)?.name ?? '');
      if (isLost || !database) disconnect();
      if (!isLost || !mayRetry || frozen.aborted) throw error;
      await attempt(begin, frozen, false);
    }
  }

  const guard = new FreezeGuard(disconnect);
  return {
    transact: (begin) => guard.run((frozen) => attempt(begin, frozen, true)),
    openChannel: (listener) => broadcast(databaseName, listener),
    close: () => guard.close(),
  };
}

async function drive(database: Database, transaction: Transaction, frozen: AbortSignal): Promise<void> {
  const tx = database.transaction(['schedules', 'notes'], 'readwrite');
  tx.done.catch(() => {});
  const abort = (): void => {
    try {
      tx.abort();
    } catch {
      // It has ended, or is committing without any more help from this tab.
    }
  };
  const unlisten = listen(frozen, ['abort'], abort);
  try {
    let step = transaction.next();
    while (!step.done) step = transaction.next(await Promise.all(step.value.map((request) => read(tx, request))));
    await write(tx, step.value);
    tx.commit();
    await tx.done;
  } catch (error) {
    abort();
    throw tx.error ?? error;
  } finally {
    unlisten();
  }
}
