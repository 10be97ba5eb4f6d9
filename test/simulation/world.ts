/** Something whose tasks can be held back or dropped: a tab. */
export interface Thread {
  isDead: boolean;
  /** The tasks that came due while it was frozen. `undefined` while it is not. */
  held: Task[] | undefined;
}

export interface Task {
  readonly atMs: number;
  readonly thread: Thread | undefined;
  run: (() => void) | undefined;
}

/** One machine: seeded chance, two clocks and a queue of tasks. Nothing in it waits in real time. */
export class World {
  /** Time awake, which is also the monotonic clock. */
  awakeMs = 0;
  wallOffset = Date.UTC(2027, 0, 4, 9);
  /** When the machine last slept or had its clock set. */
  disturbedAtMs = -1;
  readonly trace: string[] = [];

  #state: number;
  /** The next task is the last. */
  readonly #tasks: Task[] = [];

  constructor(seed: number) {
    this.#state = seed;
  }

  get now() {
    return this.wallOffset + this.awakeMs;
  }

  readonly random = () => {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };

  chance(probability: number) {
    return this.random() < probability;
  }

  upTo(most: number) {
    return Math.floor(this.random() * (most + 1));
  }

  pick<Item>(...items: Item[]): Item {
    return items[this.upTo(items.length - 1)];
  }

  note(text: string) {
    this.trace.push(`${this.awakeMs} ${text}`);
  }

  /** Returns the function that cancels it. */
  after(delayMs: number, thread: Thread | undefined, run: () => void) {
    const task: Task = { atMs: this.awakeMs + delayMs, thread, run };
    let index = this.#tasks.length;
    while (index > 0 && this.#tasks[index - 1].atMs <= task.atMs) index--;
    this.#tasks.splice(index, 0, task);
    return () => void (task.run = undefined);
  }

  wait(delayMs: number, thread: Thread) {
    return new Promise<void>((resolve) => this.after(delayMs, thread, resolve));
  }

  thaw(thread: Thread) {
    const held = thread.held ?? [];
    thread.held = undefined;
    for (const task of held) this.after(0, thread, () => task.run?.());
  }

  async pass(lengthMs: number) {
    const endMs = this.awakeMs + lengthMs;
    for (let steps = 0; ; steps++) {
      if (steps > 200_000) throw new Error('Something spins.');
      await new Promise((resolve) => setImmediate(resolve));
      const task = this.#next(endMs);
      if (!task) break;
      this.awakeMs = task.atMs;
      task.run?.();
    }
    this.awakeMs = endMs;
  }

  #next(endMs: number): Task | undefined {
    while ((this.#tasks.at(-1)?.atMs ?? Infinity) <= endMs) {
      const task = this.#tasks.pop() as Task;
      if (!task.run || task.thread?.isDead) continue;
      if (!task.thread?.held) return task;
      task.thread.held.push(task);
    }
    return undefined;
  }
}
