import { type Read, type Row, runTransaction, type Store, type Writes } from '../../src/store/store.js';
import { asRow, parseStored } from '../../src/store/stored-text.js';
import type { DurableStorage } from './platform.js';

// Without row ids and with partial indexes, a row is written to as few trees as can be. Each one is billed.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS misfire_schedules (
    id TEXT PRIMARY KEY, label TEXT, lane TEXT, place REAL, turn REAL, body TEXT NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS misfire_lanes ON misfire_schedules (lane, place, turn) WHERE lane IS NOT NULL;
  CREATE INDEX IF NOT EXISTS misfire_groups ON misfire_schedules (label, id) WHERE label IS NOT NULL;
  CREATE TABLE IF NOT EXISTS misfire_notes (key TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID`;

const SELECT = 'SELECT id, body FROM misfire_schedules WHERE';

// SQLite orders text by code point and JavaScript by code unit. Moving each unit from the surrogates on up into a
// plane of its own makes the two agree, and lets a lone surrogate through UTF-8.
const toKey = (text: string): string =>
  text.replace(/[\ud800-\uffff]/g, (unit) => String.fromCodePoint(unit.charCodeAt(0) + 0x10000));
const fromKey = (key: string): string =>
  key.replace(/[\u{10000}-\u{1ffff}]/gu, (point) => String.fromCharCode((point.codePointAt(0) as number) - 0x10000));

/** Two tables beside the object's own. They are made by the first write, and again after `deleteAll()`. */
export function sqlStore(storage: DurableStorage): Store {
  const { sql } = storage;

  function rows(until: number, query: string, ...bindings: unknown[]): Row[] {
    const found: Row[] = [];
    for (const [key, body] of sql.exec(query, ...bindings).raw()) {
      const row = asRow(fromKey(key as string), parseStored(body as string));
      found.push(row);
      if (row.place > until) break;
    }
    return found;
  }

  function select(request: Read): unknown[] {
    switch (request.type) {
      case 'note':
        return Array.from(
          sql.exec('SELECT body FROM misfire_notes WHERE key = ?', toKey(request.key)).raw(),
          ([body]) => parseStored(body as string),
        );
      case 'ids':
        return request.ids.flatMap((id) => rows(Infinity, `${SELECT} id = ?`, toKey(id)));
      case 'lane':
        return rows(
          request.until,
          `${SELECT} lane = ? ORDER BY place, turn LIMIT ?`,
          toKey(request.lane),
          request.limit,
        );
      default: {
        const { afterId, group, limit } = request;
        if (group === null) return rows(Infinity, `${SELECT} id > ? ORDER BY id LIMIT ?`, toKey(afterId), limit);
        return rows(
          Infinity,
          `${SELECT} label = ? AND id > ? ORDER BY id LIMIT ?`,
          toKey(group),
          toKey(afterId),
          limit,
        );
      }
    }
  }

  function write({ put, remove, notes }: Writes): void {
    for (const row of put) {
      const { id, group, lane, place, turn } = row;
      sql.exec(
        'REPLACE INTO misfire_schedules VALUES (?, ?, ?, ?, ?, ?)',
        toKey(id),
        group && toKey(group),
        lane && toKey(lane),
        place,
        turn,
        JSON.stringify(row),
      );
    }
    for (const id of remove) sql.exec('DELETE FROM misfire_schedules WHERE id = ?', toKey(id));
    for (const [key, value] of notes) {
      if (value === undefined) sql.exec('DELETE FROM misfire_notes WHERE key = ?', toKey(key));
      else sql.exec('REPLACE INTO misfire_notes VALUES (?, ?)', toKey(key), JSON.stringify(value));
    }
  }

  return {
    // The object runs one thing at a time, so only the writes need a transaction.
    async transact(begin) {
      const writes = runTransaction(begin(), (request) =>
        withoutTables(
          () => select(request),
          () => [],
        ),
      );
      // One statement is atomic by itself.
      const isSingle = writes.put.length + writes.remove.length + writes.notes.length <= 1;
      withoutTables(
        () => (isSingle ? write(writes) : storage.transactionSync(() => write(writes))),
        () => storage.transactionSync(() => (sql.exec(SCHEMA), write(writes))),
      );
    },
    // An object has one instance, so there is nobody to tell.
    openChannel: () => ({ post() {}, close() {} }),
    close() {},
  };
}

/** Does `usual`, or `instead` if the tables are not there. */
function withoutTables<Value>(usual: () => Value, instead: () => Value): Value {
  try {
    return usual();
  } catch (error) {
    if (!String(error).includes('no such table: misfire_')) throw error;
    return instead();
  }
}
