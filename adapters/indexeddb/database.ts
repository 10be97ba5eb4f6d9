import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB, unwrap } from 'idb';
import { newerFormat } from '../../src/errors.js';
import type { Read, Row, Writes } from '../../src/store/store.js';

interface Schema extends DBSchema {
  schedules: { key: string; value: Row; indexes: { lanes: [string, number, number]; groups: [string, string] } };
  notes: { key: string; value: unknown };
}

export type Database = IDBPDatabase<Schema>;
export type Tx = IDBPTransaction<Schema, ('schedules' | 'notes')[], 'readwrite'>;

const VERSION = 1;
/** Up to this many rows, one more request costs more than reading them needlessly. */
const FEW = 32;
/** Cloning this many rows makes a short task. */
const WRITES_PER_TASK = 500;

/** `onLost` is called when the connection has to go, or has gone. */
export function openDatabase(name: string, onLost: () => void): Promise<Database> {
  if (!globalThis.indexedDB) throw new Error('There is no IndexedDB here. In a test, pass `store: memoryStore()`.');
  return openDB<Schema>(name, VERSION, {
    upgrade(database) {
      // `null` is not a key, so a row without a lane or a group is not in that index.
      const schedules = database.createObjectStore('schedules', { keyPath: 'id' });
      schedules.createIndex('lanes', ['lane', 'place', 'turn']);
      schedules.createIndex('groups', ['group', 'id']);
      database.createObjectStore('notes');
    },
    blocking: onLost,
    terminated: onLost,
  }).catch((error: unknown) => {
    throw (error as Error).name === 'VersionError' ? newerFormat() : error;
  });
}

// A list is the greatest kind of key, so `[]` closes a range.
export async function read(tx: Tx, request: Read): Promise<unknown[]> {
  if (request.type === 'note') {
    const note = await tx.objectStore('notes').get(request.key);
    return note === undefined ? [] : [note];
  }
  if (request.type === 'ids') return readIds(tx, request.ids);
  const schedules = tx.objectStore('schedules');
  if (request.type === 'scan') {
    const { afterId, group, limit } = request;
    if (group === null) return schedules.getAll(IDBKeyRange.lowerBound(afterId, true), limit);
    return schedules.index('groups').getAll(IDBKeyRange.bound([group, afterId], [group, []], true), limit);
  }
  const { lane, until, limit } = request;
  const lanes = schedules.index('lanes');
  if (limit <= FEW || until === Infinity) return lanes.getAll(IDBKeyRange.bound([lane], [lane, []]), limit);
  const border = [lane, until, []];
  const parts = [
    lanes.getAll(IDBKeyRange.bound([lane], border), limit),
    lanes.getAll(IDBKeyRange.bound(border, [lane, []]), 1),
  ];
  return (await Promise.all(parts)).flat().slice(0, limit);
}

/** Ids that come together mostly lie together, and then one request for their range finds them all. */
async function readIds(tx: Tx, ids: readonly string[]): Promise<Row[]> {
  const schedules = tx.objectStore('schedules');
  let found: Row[] = [];
  let left = ids;
  if (ids.length > FEW) {
    const sorted = [...ids].sort();
    const wanted = new Set(ids);
    const inRange = await schedules.getAll(IDBKeyRange.bound(sorted[0], sorted.at(-1)), 2 * ids.length);
    const lastId = inRange[2 * ids.length - 1]?.id;
    found = inRange.filter(({ id }) => wanted.has(id));
    left = lastId === undefined ? [] : sorted.filter((id) => id > lastId);
  }
  // Even a read of nothing makes a request, which lets other tasks run while the transaction stays open.
  const rows = await Promise.all((ids.length > 0 ? left : ['']).map((id) => schedules.get(id)));
  return found.concat(rows.filter((row) => row !== undefined));
}

/** Only the end of the transaction tells whether a write held, so these are made without a promise each. */
export async function write(tx: Tx, { put, remove, notes }: Writes): Promise<void> {
  const schedules = unwrap(tx.objectStore('schedules'));
  const noteStore = unwrap(tx.objectStore('notes'));
  const count = put.length + remove.length;
  for (let start = 0; start < count; start += WRITES_PER_TASK) {
    const end = Math.min(count, start + WRITES_PER_TASK);
    // The pause is asked for ahead of the writes, so that the next ones are prepared while these are being stored.
    const pause = end < count && tx.objectStore('notes').getKey('');
    for (let index = start; index < end; index++) {
      if (index < put.length) schedules.put(put[index]);
      else schedules.delete(remove[index - put.length] as string);
    }
    if (pause) await pause;
  }
  for (const [key, value] of notes) {
    if (value === undefined) noteStore.delete(key);
    else noteStore.put(value, key);
  }
}
