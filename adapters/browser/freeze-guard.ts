import { isFreezing, watchPage } from './lifecycle.js';

/**
 * A frozen tab keeps its transactions and its locks, and so blocks every other tab. This makes a store let go before
 * the page freezes, and start over once it has resumed.
 */
export class FreezeGuard {
  readonly #letGo: (isFrozen: boolean) => void;
  #awake = new AbortController();
  #onResume: (() => void)[] = [];
  #unwatch: (() => void) | undefined;
  #users = 0;
  #isClosing = false;

  /** `letGo` releases what the store holds between transactions. */
  constructor(letGo: (isFrozen: boolean) => void) {
    this.#letGo = letGo;
  }

  /** `use` must give up, having changed nothing, when its signal aborts. */
  async run(use: (frozen: AbortSignal) => Promise<void>): Promise<void> {
    if (!this.#unwatch && isFreezing()) this.#freeze();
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
