import { SchedulerError } from '../../src/errors.js';
import { randomId } from '../../src/random-id.js';
import { SECOND } from '../../src/units.js';
import { listen } from '../browser/lifecycle.js';
import { holdLock } from '../browser/lock-witness.js';
import type { Journal } from './journal.js';

/** Gives one tab at a time a current copy of the journal. */
export interface Fence {
  enter(use: () => void, frozen: AbortSignal): Promise<void>;
  letGo(isFreezing: boolean): void;
}

/** By then every tab has the write. */
const SPREAD_MS = 2 * SECOND;

/**
 * A write reaches other tabs later than the release of a lock does. So the writer also holds a lock named after its
 * revision, and the next tab waits until its own localStorage shows that revision.
 */
export function revisionFence(name: string, journal: Journal, locks: LockManager): Fence {
  const prefix = `misfire:revision:${JSON.stringify(name)}:`;
  let marker: { name: string; release: () => void; timer: ReturnType<typeof setTimeout> } | undefined;

  function unmark(): void {
    marker?.release();
    clearTimeout(marker?.timer);
    marker = undefined;
  }

  async function mark(): Promise<void> {
    const markerName = prefix + journal.revision;
    const release = await holdLock(locks, markerName, { mode: 'shared' });
    unmark();
    marker = { name: markerName, release, timer: setTimeout(unmark, SPREAD_MS) };
  }

  async function isBehind(): Promise<boolean> {
    const { held = [] } = await locks.query();
    journal.catchUp();
    return held.some(
      (lock) =>
        lock.name?.startsWith(prefix) &&
        lock.name !== marker?.name &&
        Number(lock.name.slice(prefix.length)) > journal.revision,
    );
  }

  return {
    async enter(use, frozen) {
      const release = await holdLock(locks, `misfire:write:${name}`, { signal: frozen });
      const unlisten = listen(frozen, ['abort'], release);
      try {
        // Each question takes a round trip, in which the write can arrive.
        while (await isBehind()) frozen.throwIfAborted();
        frozen.throwIfAborted();
        const { revision } = journal;
        try {
          use();
        } catch (error) {
          // A commit that did not fit has taken the journal away and put it back. Nobody may read it in between.
          await mark();
          throw error;
        }
        if (journal.revision !== revision) await mark();
      } finally {
        unlisten();
        release();
      }
    },
    letGo(isFreezing) {
      // Otherwise the marker ends by itself. Ending it early could let the next tab in too soon.
      if (isFreezing) unmark();
    },
  };
}

/** Longer than the pause between two passes of a hidden tab. */
const TENANCY_MS = 45 * SECOND;
let pageId: string | undefined;

/** Without Web Locks two tabs cannot take turns, so the second is refused. */
export function singleTabFence(name: string, journal: Journal): Fence {
  const key = `misfire:tab:${name}`;
  let unlisten: (() => void) | undefined;

  function letGo(): void {
    if (unlisten && localStorage.getItem(key)?.startsWith(`${pageId} `)) localStorage.removeItem(key);
    unlisten?.();
    unlisten = undefined;
  }

  return {
    async enter(use) {
      pageId ??= randomId();
      const [tenant, since] = localStorage.getItem(key)?.split(' ') ?? [];
      const ageMs = Math.abs(Date.now() - Number(since));
      if (tenant !== pageId && ageMs < TENANCY_MS) {
        throw new SchedulerError(
          'store-failed',
          'Another tab is using this localStorage store, and without Web Locks it cannot be shared. Use HTTPS or IndexedDB.',
        );
      }
      if (tenant !== pageId || ageMs > SECOND) localStorage.setItem(key, `${pageId} ${Date.now()}`);
      unlisten ??= listen(globalThis, ['pagehide'], letGo);
      journal.catchUp();
      use();
    },
    letGo,
  };
}
