import { runTransaction, type Store } from './store.js';
import { Tables } from './tables.js';

/** A store that lasts as long as the object does. Several instances may share one. */
export function memoryStore(): Store {
  const tables = new Tables();
  const listeners = new Map<object, (ids: string[]) => void>();
  return {
    async transact(begin) {
      tables.write(runTransaction(begin(), tables.read));
    },
    openChannel(listener) {
      const channel = {
        post(ids: string[]): void {
          for (const [other, hear] of listeners) if (other !== channel) hear([...ids]);
        },
        close: (): void => void listeners.delete(channel),
      };
      if (listener) listeners.set(channel, listener);
      return channel;
    },
    close() {},
  };
}
