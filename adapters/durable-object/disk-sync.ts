import type { DurableStorage } from './platform.js';

/**
 * The engine's wait for claims to reach the disk. Inside `blockConcurrencyWhile` only I/O that began there completes,
 * so a call from there that queued behind this wait would hang until the platform reset the object.
 */
export class DiskSync {
  readonly #storage: DurableStorage;
  #waiter: { resolve(): void; reject(error: unknown): void } | undefined;

  constructor(storage: DurableStorage) {
    this.#storage = storage;
  }

  async wait(): Promise<void> {
    try {
      await new Promise<void>((resolve, reject) => {
        this.#waiter = { resolve, reject };
        this.join();
      });
    } finally {
      this.#waiter = undefined;
    }
  }

  /** If the engine is waiting, asks again from where the caller stands. The first answer ends the wait. */
  join(): void {
    if (this.#waiter) this.#storage.sync().then(this.#waiter.resolve, this.#waiter.reject);
  }
}
