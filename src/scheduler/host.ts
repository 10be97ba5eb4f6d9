import { MINUTE, NEVER } from '../units.js';

/** Proof of who is alive, where the platform has any. */
export interface Witness {
  /** Vouches for `owner` until the returned function is called, or its thread is gone. */
  vouch(owner: string): Promise<() => void>;
  /** Whether nobody vouches for `owner`. With a `signal`, waits until that is so, or gives `false` once it aborts. */
  isGone(owner: string, signal?: AbortSignal): Promise<boolean>;
}

/** What an instance shows to its host while it is scheduling. */
export interface Guest {
  /** Something may have changed: a condition, the time, the store. */
  wake(): void;
  /** The name on its current claims, if it has any. */
  owner(): string | undefined;
}

/** What the core has to know of the place where it runs. Facts and hooks only: the rules stay in the core. */
export interface Host {
  readonly defaultThresholdMs: number;
  readonly maxTimeoutMs: number;
  readonly conditions: Readonly<Record<string, () => boolean>>;
  /**
   * The platform runs one instance at a time, and wakes it by an alarm. So a foreign claim is a dead one, and there is
   * no need for leases, heartbeats or a watch on the clock.
   */
  readonly isManaged: boolean;
  readonly witness: Witness | undefined;
  /** Nobody is looking, so the clock is watched less closely. */
  isHidden(): boolean;
  /** Returns the function that ends the visit. */
  receive(guest: Guest): () => void;
  /** Whether `owner` closed or froze in good order. */
  gaveNotice(owner: string): boolean;
  /** When an instance last did. */
  lastNoticeAt(): number;
  /** Awaited between the commit of claims and the start of their jobs. `isRisky` if one of them has died before. */
  flush?(isRisky: boolean): Promise<void>;
  /** Told after each commit when the next pass is needed. */
  onCommit?(wakeAt: number): Promise<void>;
}

/** A place that tells nothing about itself. */
export const plainHost: Host = {
  defaultThresholdMs: MINUTE,
  maxTimeoutMs: NEVER,
  conditions: {},
  isManaged: false,
  witness: undefined,
  isHidden: () => false,
  receive: () => () => {},
  gaveNotice: () => false,
  lastNoticeAt: () => -NEVER,
};
