import { readName } from '../../src/input/fields.js';
import { isEmpty, runTransaction, type Store } from '../../src/store/store.js';
import { broadcast } from '../browser/broadcast.js';
import { FreezeGuard } from '../browser/freeze-guard.js';
import { revisionFence, singleTabFence } from './fence.js';
import { Journal } from './journal.js';

/**
 * Keeps schedules in localStorage. It holds about 5 MiB, is absent in workers, and a browser that is killed may lose
 * its last seconds. Prefer `indexedDbStore`.
 */
export function localStorageStore(name: string): Store {
  const journal = new Journal(readName('name', name));
  const locks: LockManager | undefined = globalThis.navigator?.locks;
  const fence = locks ? revisionFence(name, journal, locks) : singleTabFence(name, journal);
  const guard = new FreezeGuard((isFreezing) => fence.letGo(isFreezing));
  return {
    async transact(begin) {
      if (!globalThis.localStorage) throw new Error('There is no localStorage here. In a worker, use indexedDbStore.');
      const use = (): void => {
        const writes = runTransaction(begin(), journal.tables.read);
        if (!isEmpty(writes)) journal.commit(writes);
      };
      return guard.run((frozen) => fence.enter(use, frozen));
    },
    openChannel: (listener) => broadcast(`misfire-local:${name}`, listener),
    close: () => guard.close(),
  };
}
