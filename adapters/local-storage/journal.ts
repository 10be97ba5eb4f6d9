import { newerFormat } from '../../src/errors.js';
import { randomId } from '../../src/random-id.js';
import type { Row, Writes } from '../../src/store/store.js';
import { asRow, parseStored } from '../../src/store/stored-text.js';
import { Tables } from '../../src/store/tables.js';

// Only one `setItem` is atomic, so each commit is one item: an entry in a journal or, now and then, a snapshot that
// replaces the journal. Both are lines of `<r or n><key as JSON>\t<value as JSON>`, so damage stays within its line.
// A snapshot begins with the line `<layout> <revision> <random id>`.

const PREFIX = 'misfire:';
const LAYOUT = 1;
const MIN_JOURNAL_LENGTH = 32_000;

/** A store's contents in localStorage, and this tab's copy of them. */
export class Journal {
  tables: Tables = new Tables();
  /** The number of commits that the copy reflects. */
  revision = 0;

  readonly #name: string;
  #head: string | undefined;
  /** How many more characters the journal may grow by. */
  #room = 0;

  constructor(name: string) {
    this.#name = name;
  }

  /** Brings the copy up to what this tab can see. */
  catchUp(): void {
    const snapshot = localStorage.getItem(this.#key('all')) ?? '';
    const head = snapshot.slice(0, snapshot.indexOf('\n') + 1);
    if (head !== this.#head) {
      const [layout = 0, revision] = head.split(' ').map(Number);
      if (layout > LAYOUT) throw newerFormat();
      this.tables = new Tables();
      this.#apply(snapshot.slice(head.length));
      this.#adopt(head, revision || 0, snapshot.length);
    }
    for (
      let entry: string | null;
      (entry = localStorage.getItem(this.#key(this.revision + 1))) !== null;
      this.revision++
    ) {
      this.#apply(entry);
      this.#room -= entry.length;
    }
  }

  /** If it throws, localStorage is as it was. */
  commit(writes: Writes): void {
    const entry = linesOf(writes.put, writes.notes) + writes.remove.map((id) => lineOf('r', id, undefined)).join('');
    this.tables.write(writes);
    try {
      this.#room -= entry.length;
      if (this.#room >= 0 && this.#trySet(this.revision + 1, entry)) this.revision++;
      else this.#compact();
    } catch (error) {
      this.#head = undefined;
      throw error;
    }
  }

  #compact(): void {
    const head = `${LAYOUT} ${this.revision + 1} ${randomId()}\n`;
    const snapshot = head + linesOf(this.tables.rows.values(), this.tables.notes);
    // Also the entries of a snapshot that was lost, which would pass for this one's.
    const keys = Object.keys(localStorage).filter(
      (key) => key === this.#key(Number.parseInt(key.slice(PREFIX.length))),
    );
    const isStored = this.#trySet('all', snapshot);
    const entries = isStored ? [] : keys.map((key) => [key, localStorage.getItem(key) ?? ''] as const);
    for (const key of keys) localStorage.removeItem(key);
    try {
      // With storage this full, the journal has to make room first. Otherwise nothing could even be unscheduled.
      if (!isStored) localStorage.setItem(this.#key('all'), snapshot);
    } catch (error) {
      for (const [key, entry] of entries) localStorage.setItem(key, entry);
      throw error;
    }
    this.#adopt(head, this.revision + 1, snapshot.length);
  }

  #adopt(head: string, revision: number, length: number): void {
    this.#head = head;
    this.revision = revision;
    // The first commit is a snapshot, so that a cleared storage always shows in the head.
    this.#room = head === '' ? 0 : Math.max(MIN_JOURNAL_LENGTH, length / 4);
  }

  #apply(lines: string): void {
    const put: Row[] = [];
    const remove: string[] = [];
    const notes: [string, unknown][] = [];
    for (const line of lines.split('\n')) {
      const tab = line.indexOf('\t');
      if (line === '') continue;
      const key = String(parseStored(line.slice(1, tab)));
      const value = tab === line.length - 1 ? undefined : parseStored(line.slice(tab + 1));
      if (line[0] === 'n') notes.push([key, value]);
      else if (value === undefined) remove.push(key);
      else put.push(asRow(key, value));
    }
    this.tables.write({ put, remove, notes });
  }

  #trySet(part: number | 'all', text: string): boolean {
    try {
      localStorage.setItem(this.#key(part), text);
      return true;
    } catch {
      return false;
    }
  }

  #key(part: number | 'all'): string {
    return `${PREFIX}${part}:${this.#name}`;
  }
}

function lineOf(kind: 'r' | 'n', key: string, value: unknown): string {
  return `${kind}${JSON.stringify(key)}\t${JSON.stringify(value) ?? ''}\n`;
}

function linesOf(rows: Iterable<Row>, notes: Iterable<readonly [string, unknown]>): string {
  let lines = '';
  for (const row of rows) lines += lineOf('r', row.id, row);
  for (const [key, value] of notes) lines += lineOf('n', key, value);
  return lines;
}
