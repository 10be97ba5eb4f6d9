// Runs inside a Durable Object.
import type { DurableObjectStorage } from '@cloudflare/workers-types';

/** What Cloudflare bills for storage. Setting or deleting the alarm counts as a row written. */
export interface Bill {
  read: number;
  written: number;
}

/** Meters `storage` from now on. The returned function gives the bill since it was last called. */
export function meter(storage: DurableObjectStorage): () => Bill {
  const { sql } = storage;
  const exec = sql.exec.bind(sql);
  // A cursor counts as it is read, so it is asked only at the end.
  const cursors: { rowsRead: number; rowsWritten: number }[] = [];
  let alarmWrites = 0;
  sql.exec = ((query, ...bindings) => {
    const cursor = exec(query, ...bindings);
    cursors.push(cursor);
    return cursor;
  }) as typeof sql.exec;
  const [setAlarm, deleteAlarm] = [storage.setAlarm.bind(storage), storage.deleteAlarm.bind(storage)];
  storage.setAlarm = (...given) => (alarmWrites++, setAlarm(...given));
  storage.deleteAlarm = (...given) => (alarmWrites++, deleteAlarm(...given));

  return () => {
    const bill = { read: 0, written: alarmWrites };
    alarmWrites = 0;
    for (const { rowsRead, rowsWritten } of cursors.splice(0)) {
      bill.read += rowsRead;
      bill.written += rowsWritten;
    }
    return bill;
  };
}
