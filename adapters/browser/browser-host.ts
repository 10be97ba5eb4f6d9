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
  return {
    ...plainHost,
    conditions: {
      online: () => navigator.onLine,
      visible: () => globalThis.document?.visibilityState === 'visible',
    },
    witness: locks ? lockWitness(locks) : undefined,
    isHidden: () => globalThis.document?.visibilityState === 'hidden',
    gaveNotice: (owner) => notices.read().owners.includes(owner),
    lastNoticeAt: () => notices.read().at,
    receive({ wake, owner }) {
      const stops = [
        listen(globalThis, ['online'], wake),
        listen(globalThis.document, ['visibilitychange'], wake),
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
