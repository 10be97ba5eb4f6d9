const MAX_CHUNK = 128;

/** Items in order, kept in short chunks so that a change moves few of them. No two items may compare as equal. */
export class SortedList<Item> {
  readonly #chunks: Item[][] = [];
  readonly #isBefore: (a: Item, b: Item) => boolean;

  constructor(isBefore: (a: Item, b: Item) => boolean) {
    this.#isBefore = isBefore;
  }

  get isEmpty(): boolean {
    return this.#chunks.length === 0;
  }

  add(item: Item): void {
    const chunkIndex = this.#chunkFor(item);
    const chunk = this.#chunks[chunkIndex];
    if (!chunk) {
      this.#chunks.push([item]);
      return;
    }
    if (this.#isBefore(chunk[chunk.length - 1] as Item, item)) chunk.push(item);
    else chunk.splice(this.#indexIn(chunk, item), 0, item);
    if (chunk.length > MAX_CHUNK) this.#chunks.splice(chunkIndex + 1, 0, chunk.splice(MAX_CHUNK / 2));
  }

  /** `item` must be in the list. */
  delete(item: Item): void {
    const chunkIndex = this.#chunks[0]?.[0] === item ? 0 : this.#chunkFor(item);
    const chunk = this.#chunks[chunkIndex] as Item[];
    if (chunk[0] === item) chunk.shift();
    else chunk.splice(this.#indexIn(chunk, item), 1);
    if (chunk.length === 0) this.#chunks.splice(chunkIndex, 1);
  }

  /** Visits the items in order, from the first that is not before `from`, while `visit` returns true. */
  walk(from: Item | null, visit: (item: Item) => boolean): void {
    const firstChunk = from === null ? 0 : this.#chunkFor(from);
    for (let chunkIndex = firstChunk; chunkIndex < this.#chunks.length; chunkIndex++) {
      const chunk = this.#chunks[chunkIndex] as Item[];
      const first = from !== null && chunkIndex === firstChunk ? this.#indexIn(chunk, from) : 0;
      for (let index = first; index < chunk.length; index++) if (!visit(chunk[index] as Item)) return;
    }
  }

  /** The last chunk that does not begin after `item`, or the first. */
  #chunkFor(item: Item): number {
    let low = 0;
    let high = this.#chunks.length - 1;
    // Most items are added at the end.
    if (high > 0 && !this.#isBefore(item, (this.#chunks[high] as Item[])[0] as Item)) return high;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#isBefore(item, (this.#chunks[middle] as Item[])[0] as Item)) high = middle - 1;
      else low = middle;
    }
    return low;
  }

  #indexIn(chunk: Item[], item: Item): number {
    let low = 0;
    let high = chunk.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#isBefore(chunk[middle] as Item, item)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
