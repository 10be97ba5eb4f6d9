/** What a store has to understand of a schedule. The rest of the object is plain JSON, to be kept as it is. */
export interface Row {
  readonly id: string;
  readonly group: string | null;
  /** The queue that the row waits in, if any. A lane is ordered by `place`, then by `turn`. */
  readonly lane: string | null;
  readonly place: number;
  readonly turn: number;
}

export type Read =
  /** The note's value, as a list of one or none. */
  | { readonly type: 'note'; readonly key: string }
  /** Those of the rows that exist, in any order. */
  | { readonly type: 'ids'; readonly ids: readonly string[] }
  /** A lane's first rows. The store may stop after the first whose `place` is past `until`. */
  | { readonly type: 'lane'; readonly lane: string; readonly until: number; readonly limit: number }
  /** The rows after `afterId` in JavaScript's string order; with a `group`, only that group's. */
  | { readonly type: 'scan'; readonly afterId: string; readonly group: string | null; readonly limit: number };

export interface Writes {
  readonly put: readonly Row[];
  readonly remove: readonly string[];
  /** Notes are JSON values by key, apart from the rows. `undefined` deletes one. */
  readonly notes: readonly (readonly [key: string, value: unknown])[];
}

/** Yields reads, is sent one list of results for each, and returns what to write. It never waits for anything else. */
export type Transaction = Generator<readonly Read[], Writes, unknown[][]>;

/** Hints between the instances of one store. They may get lost. */
export interface Channel {
  post(ids: string[]): void;
  close(): void;
}

/** A store only remembers: every rule lives in the core. Unstable: it may change in any release. */
export interface Store {
  /**
   * Runs a transaction in isolation, and resolves once all of its writes are committed. If it rejects, none are. It may
   * call `begin` again to start over.
   */
  transact(begin: () => Transaction): Promise<void>;
  /** `listener` hears what is posted on the store's other channels. Without one the channel only posts. */
  openChannel(listener?: (ids: string[]) => void): Channel;
  /** Releases the connection once open transactions have ended. The next transaction opens it again. */
  close(): void;
}

/** Drives a transaction for a store that reads synchronously. */
export function runTransaction(transaction: Transaction, read: (request: Read) => unknown[]): Writes {
  let step = transaction.next();
  while (!step.done) step = transaction.next(step.value.map(read));
  return step.value;
}

export function isEmpty({ put, remove, notes }: Writes): boolean {
  return put.length + remove.length + notes.length === 0;
}
