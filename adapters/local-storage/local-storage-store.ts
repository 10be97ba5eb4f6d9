import { readName } from '../../src/input/fields.js';
import { isEmpty, runTransaction, type Store } from '../../src/store/store.js';
import { broadcast } from '../browser/broadcast.js';
import { FreezeGuard } from '../browser/lifecycle.js';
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
    transact(begin) {
      const use = (): boolean => {
        const writes = runTransaction(begin(), journal.tables.read);
        if (isEmpty(writes)) return false;
        journal.commit(writes);
        return true;
      };
      return guard.run((frozen) => fence.enter(use, frozen));
    },
    openChannel: (listener) => broadcast(`misfire-local:${name}`, listener),
    close: () => guard.close(),
  };
}
