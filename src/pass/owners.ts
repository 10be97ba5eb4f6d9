import { randomId } from '../random-id.js';
import type { Host } from '../scheduler/host.js';

/** Ends the name of an owner that a witness vouches for. Of any other, a witness knows nothing. */
const VOUCHED = '+';

/** The names on claims: this instance's own, and what is known of the others. */
export class Owners {
  readonly instanceId: string = randomId();
  /** Questions to the witness that are not answered yet. */
  asking = 0;

  readonly #prefix = `${this.instanceId}-`;
  readonly #host: Host;
  readonly #onNews: () => void;
  readonly #others = new Map<string, { isGone: boolean; controller: AbortController }>();
  #serial = 0;
  #tenure: { owner: string; end: () => void } | undefined;

  constructor(host: Host, onNews: () => void) {
    this.#host = host;
    this.#onNews = onNews;
  }

  /** The name to claim under, or `undefined` until `takeOffice` is done. */
  get own(): string | undefined {
    return this.#host.witness ? this.#tenure?.owner : this.instanceId;
  }

  /** For a run or a schedule: like no other in any store. */
  readonly newId = (): string => this.#prefix + ++this.#serial;

  /** Each tenure has a new name, so an owner that was once seen gone is gone for good. */
  async takeOffice(): Promise<void> {
    const owner = this.newId() + VOUCHED;
    try {
      this.#tenure = { owner, end: (await this.#host.witness?.vouch(owner)) as () => void };
    } catch {
      // A sandboxed frame has locks and may not use them. Its claims stand on their leases.
      this.#tenure = { owner: this.instanceId, end() {} };
    }
  }

  leaveOffice(): void {
    this.#tenure?.end();
    this.#tenure = undefined;
  }

  isOwn(owner: string): boolean {
    return owner.startsWith(this.instanceId);
  }

  isGone(owner: string): boolean {
    return this.#host.isManaged || this.#others.get(owner)?.isGone === true;
  }

  /** Keeps an eye on these owners and no others. */
  watch(owners: readonly string[]): void {
    for (const [owner, { controller }] of this.#others) {
      if (owners.includes(owner)) continue;
      controller.abort();
      this.#others.delete(owner);
    }
    for (const owner of owners) if (owner.endsWith(VOUCHED) && !this.#others.has(owner)) void this.#follow(owner);
  }

  async #follow(owner: string): Promise<void> {
    const { witness } = this.#host;
    if (!witness) return;
    const known = { isGone: false, controller: new AbortController() };
    this.#others.set(owner, known);
    this.asking++;
    known.isGone = await witness.isGone(owner);
    this.asking--;
    this.#onNews();
    if (known.isGone) return;
    known.isGone = await witness.isGone(owner, known.controller.signal);
    if (known.isGone) this.#onNews();
  }
}
