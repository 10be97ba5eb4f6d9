import { SortedList } from './sorted-list.js';
import type { Read, Row, Writes } from './store.js';

function inLaneOrder(a: Row, b: Row): boolean {
  if (a.place !== b.place) return a.place < b.place;
  return a.turn !== b.turn ? a.turn < b.turn : a.id < b.id;
}

/** Sorted lists by name. A list exists while it has items. */
class Index<Item> {
  readonly lists = new Map<string, SortedList<Item>>();
  readonly #isBefore: (a: Item, b: Item) => boolean;

  constructor(isBefore: (a: Item, b: Item) => boolean) {
    this.#isBefore = isBefore;
  }

  add(name: string, item: Item): void {
    let list = this.lists.get(name);
    if (!list) {
      list = new SortedList(this.#isBefore);
      this.lists.set(name, list);
    }
    list.add(item);
  }

  delete(name: string, item: Item): void {
    const list = this.lists.get(name) as SortedList<Item>;
    list.delete(item);
    if (list.isEmpty) this.lists.delete(name);
  }
}

/** No group has an empty name. */
const EVERY_GROUP = '';

/** A store's contents in memory, with the indexes that its reads need. */
export class Tables {
  readonly rows = new Map<string, Row>();
  readonly notes = new Map<string, unknown>();
  readonly #lanes = new Index(inLaneOrder);
  /** Ids by group. Built by the first scan that needs it, as many programs never list. */
  #ids: Index<string> | undefined;

  readonly read = (request: Read): unknown[] => {
    const found: unknown[] = [];
    if (request.type === 'note') {
      if (this.notes.has(request.key)) found.push(this.notes.get(request.key));
    } else if (request.type === 'ids') {
      for (const id of request.ids) {
        const row = this.rows.get(id);
        if (row) found.push(row);
      }
    } else if (request.type === 'lane') {
      this.#lanes.lists
        .get(request.lane)
        ?.walk(null, (row) => found.push(row) < request.limit && row.place <= request.until);
    } else if (this.rows.size > 0) {
      const { afterId, group, limit } = request;
      const ids = this.#indexIds().lists.get(group ?? EVERY_GROUP);
      ids?.walk(afterId, (id) => id === afterId || found.push(this.rows.get(id)) < limit);
    }
    return found;
  };

  write({ put, remove, notes }: Writes): void {
    for (const row of put) {
      this.#reindex(this.rows.get(row.id), row);
      this.rows.set(row.id, row);
    }
    for (const id of remove) {
      this.#reindex(this.rows.get(id), undefined);
      this.rows.delete(id);
    }
    for (const [key, value] of notes) {
      if (value === undefined) this.notes.delete(key);
      else this.notes.set(key, value);
    }
  }

  #reindex(old: Row | undefined, row: Row | undefined): void {
    if (old && isInLane(old)) this.#lanes.delete(old.lane, old);
    if (row && isInLane(row)) this.#lanes.add(row.lane, row);
    if (!this.#ids || (old && row && old.group === row.group)) return;
    if (old) for (const group of groupsOf(old)) this.#ids.delete(group, old.id);
    if (row) for (const group of groupsOf(row)) this.#ids.add(group, row.id);
  }

  #indexIds(): Index<string> {
    if (!this.#ids) {
      this.#ids = new Index((a, b) => a < b);
      for (const row of this.rows.values()) for (const group of groupsOf(row)) this.#ids.add(group, row.id);
    }
    return this.#ids;
  }
}

/** A damaged row that cannot be ordered is in no lane. */
function isInLane(row: Row): row is Row & { lane: string } {
  return typeof row.lane === 'string' && Number.isFinite(row.place) && Number.isFinite(row.turn);
}

function groupsOf({ group }: Row): string[] {
  return group ? [EVERY_GROUP, group] : [EVERY_GROUP];
}
