import type { Clock } from '../../src/clock/clock.js';
import { type Host, plainHost } from '../../src/scheduler/host.js';
import { listen, watchPage } from './lifecycle.js';
import { lockWitness } from './lock-witness.js';
import { Notices } from './notices.js';

/** A page, a dedicated worker or a service worker. */
export function browserHost(name: string, clock: Clock): Host {
  const notices = new Notices(name);
  // Web Locks need a secure context. Without them, claims stand on their leases alone.
  const locks: LockManager | undefined = globalThis.navigator?.locks;
  const isVisible = (): boolean => globalThis.document?.visibilityState === 'visible';
  return {
    ...plainHost,
    conditions: {
      online: () => navigator.onLine,
      visible: isVisible,
    },
    witness: locks ? lockWitness(locks) : undefined,
    isHidden: () => globalThis.document?.visibilityState === 'hidden',
    gaveNotice: (owner) => notices.read().owners.includes(owner),
    lastNoticeAt: () => notices.read().at,
    receive({ wake, owner }) {
      const stops = [
        listen(globalThis, ['online'], wake),
        // A page is also hidden as it is left. A pass would ask for a lock then, and the answer would evict the page
        // from the back/forward cache.
        listen(globalThis.document, ['visibilitychange'], () => isVisible() && wake()),
        watchPage({
          leave: () => notices.post(owner(), clock.now()),
          resume() {
            notices.withdraw(owner());
            wake();
          },
        }),
      ];
      return () => {
        for (const stop of stops) stop();
      };
    },
  };
}
