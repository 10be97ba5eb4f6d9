/** Adds one listener for several events, and returns the function that removes it. A worker has no `document`. */
export function listen(
  target: EventTarget | undefined,
  types: readonly string[],
  listener: (event: Event) => void,
): () => void {
  for (const type of types) target?.addEventListener?.(type, listener);
  return () => {
    for (const type of types) target?.removeEventListener?.(type, listener);
  };
}

export interface Lifecycle {
  /** The page is about to freeze, to enter the back/forward cache or, if `isFinal`, to close. */
  leave(isFinal: boolean): void;
  resume(): void;
}

export function watchPage({ leave, resume }: Lifecycle): () => void {
  const stops = [
    listen(globalThis.document, ['freeze'], () => leave(false)),
    listen(globalThis, ['pagehide'], (event) => leave(!(event as PageTransitionEvent).persisted)),
    listen(globalThis.document, ['resume'], resume),
    listen(globalThis, ['pageshow'], resume),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

/**
 * A frozen tab keeps its transactions and its locks, and so blocks every other tab. This makes a store let go before
 * the page freezes, and start over once it has resumed.
 */
export class FreezeGuard {
  readonly #letGo: (isFreezing: boolean) => void;
  #awake = new AbortController();
  #onResume: (() => void)[] = [];
  #unwatch: (() => void) | undefined;
  #users = 0;
  #isClosing = false;

  /** `letGo` releases what the store holds between transactions. */
  constructor(letGo: (isFreezing: boolean) => void) {
    this.#letGo = letGo;
  }

  /** `use` must give up, having changed nothing, when its signal aborts. */
  async run(use: (frozen: AbortSignal) => Promise<void>): Promise<void> {
    this.#unwatch ??= watchPage({ leave: (isFinal) => isFinal || this.#freeze(), resume: () => this.#resume() });
    this.#isClosing = false;
    this.#users++;
    try {
      for (;;) {
        while (this.#awake.signal.aborted) await new Promise<void>((resolve) => this.#onResume.push(resolve));
        const { signal } = this.#awake;
        try {
          return await use(signal);
        } catch (error) {
          if (!signal.aborted) throw error;
        }
      }
    } finally {
      this.#users--;
      if (this.#isClosing) this.close();
    }
  }

  /** Lets go as soon as nothing is under way. */
  close(): void {
    this.#isClosing = true;
    if (this.#users > 0) return;
    this.#letGo(false);
    this.#unwatch?.();
    this.#unwatch = undefined;
    this.#resume();
  }

  #freeze(): void {
    this.#awake.abort();
    this.#letGo(true);
  }

  #resume(): void {
    if (this.#awake.signal.aborted) this.#awake = new AbortController();
    for (const resolve of this.#onResume.splice(0)) resolve();
  }
}
