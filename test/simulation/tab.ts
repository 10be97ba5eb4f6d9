import { type Clock, memoryStore, type Run, type Scheduler, type Store, type Writes } from 'misfire';
import { sharedScheduler } from '../../src/scheduler/create-scheduler.js';
import { type Guest, type Host, plainHost } from '../../src/scheduler/host.js';
import { readSettings } from '../../src/scheduler/settings.js';
import type { Referee } from './referee.js';
import type { Task, Thread, World } from './world.js';

/** What the tabs of one run of the simulation share. */
export class Origin {
  readonly store: Store = memoryStore();
  readonly locks = new Map<string, { tab: Tab; waiters: (() => void)[] }>();
  readonly notices = new Set<string>();
  readonly hasLocks: boolean;
  readonly losesHints: boolean;
  /** From then on nothing goes wrong. */
  isCalm = false;
  isOnline = true;
  readonly world: World;

  constructor(world: World) {
    this.world = world;
    this.hasLocks = world.chance(0.6);
    this.losesHints = world.chance(0.3);
  }

  unlock(owner: string) {
    const waiters = this.locks.get(owner)?.waiters ?? [];
    this.locks.delete(owner);
    for (const wake of waiters) wake();
  }
}

/** An instance of the real scheduler, in a thread that can freeze or die, on a store that is slow and can fail. */
export class Tab implements Thread {
  isDead = false;
  held: Task[] | undefined;
  isStarted = false;
  hasBrokenStore = false;
  /** When it last froze, thawed, stopped or met a store fault. */
  disturbedAtMs: number;
  crashAt: 'before a commit' | 'after a commit' | undefined;
  transactions = 0;

  readonly name: string;
  readonly concurrency: number;
  /** An older release, which lacks the job `added`. */
  readonly isOld: boolean;
  readonly scheduler: Scheduler;
  readonly #origin: Origin;
  readonly #referee: Referee;
  #guest: Guest | undefined;

  constructor(name: string, origin: Origin, referee: Referee) {
    const { world } = origin;
    this.name = name;
    this.#origin = origin;
    this.#referee = referee;
    this.disturbedAtMs = world.awakeMs;
    this.concurrency = world.pick(1, 2, 10);
    this.isOld = !origin.isCalm && world.chance(0.2);
    const work = (run: Run) => this.#work(run);
    const options = {
      jobs: this.isOld ? { work } : { work, added: work },
      concurrency: this.concurrency,
      historyLimit: Infinity,
      conditions: { online: () => origin.isOnline, never: () => false },
    };
    const clock: Clock = {
      now: () => world.now,
      monotonic: () => world.awakeMs,
      setTimer: (callback, delayMs) => world.after(delayMs + world.upTo(3), this, callback),
      breathe: () => world.wait(0, this),
    };
    this.scheduler = sharedScheduler(readSettings(options, this.#store(), this.#host(world.chance(0.3)), clock));
    this.scheduler.on('error', (error) => referee.onError(this, error));
  }

  disturb() {
    this.disturbedAtMs = this.#origin.world.awakeMs;
  }

  /** With `notice`, as a page that hears `pagehide` or `freeze`. */
  leave(how: 'dies' | 'freezes', notice: boolean) {
    const origin = this.#origin;
    origin.world.note(`${this.name} ${how}`);
    if (notice) origin.notices.add(this.#guest?.owner() ?? '');
    this.disturb();
    if (how === 'freezes') this.held ??= [];
    else this.isDead = true;
    for (const [owner, { tab }] of origin.locks) if (tab === this && this.isDead) origin.unlock(owner);
    this.#referee.onLeave(this);
  }

  #work(run: Run): unknown {
    const { world, isCalm } = this.#origin;
    if (this.isDead) return new Promise(() => {});
    const end = this.#referee.onStart(this, run);
    const fate = isCalm
      ? 'succeeds'
      : world.pick('returns', 'succeeds', 'succeeds', 'succeeds', 'fails', 'is slow', 'hangs');
    if (fate === 'returns') return end(true);
    if (fate === 'hangs') return new Promise(() => {});
    return world.wait(world.upTo(fate === 'is slow' ? 80_000 : 300), this).then(() => {
      end(fate !== 'fails');
      if (fate === 'fails') throw new Error('It failed.');
    });
  }

  #store(): Store {
    const origin = this.#origin;
    const { world, store } = origin;
    const referee = this.#referee;
    return {
      transact: async (begin) => {
        this.transactions++;
        await world.wait(world.upTo(20), this);
        let hasWritten = false;
        const beforeCommit = ({ put, remove }: Writes) => {
          hasWritten = put.length + remove.length > 0;
          if (hasWritten && this.crashAt === 'before a commit') this.leave('dies', false);
          if (!this.isDead && !this.hasBrokenStore && (origin.isCalm || !world.chance(0.01))) return;
          this.disturb();
          throw new Error('The commit failed.');
        };
        try {
          await store.transact(function* () {
            const writes = yield* begin();
            beforeCommit(writes);
            referee.onCommit(writes);
            return writes;
          });
        } catch (error) {
          await world.wait(0, this);
          throw error;
        }
        if (hasWritten && this.crashAt === 'after a commit') this.leave('dies', false);
        await world.wait(world.upTo(20), this);
      },
      openChannel: (listener) => {
        const hear = (ids: string[]) => {
          if (!this.held && !(origin.losesHints && world.chance(0.5)))
            world.after(world.upTo(5), this, () => listener?.(ids));
        };
        return store.openChannel(listener && hear);
      },
      close() {},
    };
  }

  #host(isHidden: boolean): Host {
    const origin = this.#origin;
    const { world, locks } = origin;
    const witness: Host['witness'] = {
      vouch: async (owner) => {
        await world.wait(1, this);
        locks.set(owner, { tab: this, waiters: [] });
        return () => origin.unlock(owner);
      },
      isGone: async (owner, signal) => {
        const lock = locks.get(owner);
        if (lock && signal) await new Promise<void>((resolve) => lock.waiters.push(resolve));
        await world.wait(world.upTo(100), this);
        return !locks.has(owner) && !signal?.aborted;
      },
    };
    return {
      ...plainHost,
      witness: origin.hasLocks ? witness : undefined,
      isHidden: () => isHidden,
      gaveNotice: (owner) => origin.notices.has(owner),
      receive: (guest) => {
        this.#guest = guest;
        return () => (this.#guest = undefined);
      },
    };
  }
}
