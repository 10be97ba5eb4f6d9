/** Time as a scheduler sees it. Unstable: it may change in any release. */
export interface Clock {
  /** The wall clock, in epoch milliseconds. It may jump either way. */
  now(): number;
  /** Milliseconds that never go back, and may stand still while the machine sleeps. */
  monotonic(): number;
  /** Returns the function that cancels it. The callback may come early or late. */
  setTimer(callback: () => void, delayMs: number): () => void;
  /** Resolves after other tasks have had a turn. */
  breathe(): Promise<void>;
  /**
   * Present on a clock that a test moves. Such a clock fires its timers whenever it jumps, so nobody has to watch it,
   * and it stands still from this call until the returned function is called.
   */
  hold?(): () => void;
}
