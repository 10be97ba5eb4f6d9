import { NEVER } from '../../src/units.js';

interface Board {
  readonly at: number;
  readonly owners: readonly string[];
}

const MAX_OWNERS = 20;

/**
 * Where a page says that it is leaving. localStorage is the only place that it can still write to by then. A notice
 * that is lost costs little: a gap begins up to a heartbeat early, and an interruption counts as a death.
 */
export class Notices {
  readonly #key: string;

  constructor(name: string) {
    this.#key = `misfire:left:${name}`;
  }

  read(): Board {
    try {
      const { at, owners } = JSON.parse(localStorage.getItem(this.#key) ?? '') as Board;
      return { at: Number(at) || -NEVER, owners: [...owners] };
    } catch {
      return { at: -NEVER, owners: [] };
    }
  }

  post(owner: string | undefined, at: number): void {
    const others = this.read().owners.filter((other) => other !== owner);
    this.#write({ at, owners: (owner ? [...others, owner] : others).slice(-MAX_OWNERS) });
  }

  withdraw(owner: string | undefined): void {
    const { at, owners } = this.read();
    if (owner && owners.includes(owner)) this.#write({ at, owners: owners.filter((other) => other !== owner) });
  }

  #write(board: Board): void {
    try {
      localStorage.setItem(this.#key, JSON.stringify(board));
    } catch {
      // Full, or forbidden.
    }
  }
}
