import type { HistoryEntry } from '../api/events.js';
import type { Read } from '../store/store.js';
import type { Meta } from './meta.js';

// History rides in the meta note, which most commits write anyway, and moves out of it a page at a time. So an entry
// costs no write of its own.
const PAGE_SIZE = 25;

const pageKey = (page: number): string => `history:${page}`;

/** Adds entries to `meta`, and returns the notes to write and to delete. */
export function appendHistory(meta: Meta, entries: readonly HistoryEntry[], limit: number): [string, unknown][] {
  const notes: [string, unknown][] = [];
  const all = meta.recent.concat(entries);
  const fullPages = limit > PAGE_SIZE ? Math.floor(all.length / PAGE_SIZE) : 0;
  const nextPage = meta.nextPage + fullPages;
  const firstPage = Math.max(meta.firstPage, nextPage - (limit > PAGE_SIZE ? Math.ceil(limit / PAGE_SIZE) : 0));
  for (let page = meta.firstPage; page < Math.min(firstPage, meta.nextPage); page++)
    notes.push([pageKey(page), undefined]);
  for (let page = Math.max(firstPage, meta.nextPage); page < nextPage; page++) {
    const start = (page - meta.nextPage) * PAGE_SIZE;
    notes.push([pageKey(page), all.slice(start, start + PAGE_SIZE)]);
  }
  meta.recent = all.slice(Math.max(fullPages * PAGE_SIZE, all.length - limit));
  meta.firstPage = firstPage;
  meta.nextPage = nextPage;
  return notes;
}

/** The newest `limit` entries, newest first. */
export function* readHistory(meta: Meta, limit: number): Generator<readonly Read[], HistoryEntry[], unknown[][]> {
  const reads: Read[] = [];
  const firstPage = Math.max(meta.firstPage, meta.nextPage - Math.ceil((limit - meta.recent.length) / PAGE_SIZE));
  for (let page = firstPage; page < meta.nextPage; page++) reads.push({ type: 'note', key: pageKey(page) });
  const pages = (yield reads).flat().filter(Array.isArray) as HistoryEntry[][];
  return [...pages.flat(), ...meta.recent].reverse().slice(0, limit);
}
