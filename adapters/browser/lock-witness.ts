import type { Witness } from '../../src/scheduler/host.js';

/** Resolves once the lock is held, to the function that releases it. */
export function holdLock(locks: LockManager, name: string, options: LockOptions = {}): Promise<() => void> {
  return new Promise((resolve, reject) => {
    locks.request(name, options, () => new Promise<void>((release) => resolve(release))).catch(reject);
  });
}

const lockOf = (owner: string): string => `misfire:owner:${owner}`;

/** An owner holds a lock in its own name, which the browser frees when the tab is gone. A held lock proves nothing. */
export function lockWitness(locks: LockManager): Witness {
  return {
    vouch: (owner) => holdLock(locks, lockOf(owner)),
    // Shared, so that watchers do not wait for one another.
    isGone: (owner, signal) =>
      locks
        .request(
          lockOf(owner),
          { mode: 'shared', ...(signal ? { signal } : { ifAvailable: true }) },
          (lock) => lock !== null,
        )
        .catch(() => false),
  };
}
