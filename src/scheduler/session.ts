import type { Gap } from '../api/events.js';
import type { GapDetector } from '../clock/gap-detector.js';
import { SchedulerError, storeFailed } from '../errors.js';
import { correctClock, correctZone, gapOfStep, rebuildDirectory } from '../ledger/corrections.js';
import type { LaneHead } from '../ledger/lanes.js';
import { Ledger, type Steps } from '../ledger/ledger.js';
import { emptyMeta, META_KEY, readMeta } from '../ledger/meta.js';
import type { Channel, Read, Transaction } from '../store/store.js';
import { deviceZoneReader } from '../timing/device-zone.js';
import { type Zone, zoneNamed } from '../timing/zone.js';
import type { Emitter } from './emitter.js';
import type { Settings } from './settings.js';
import { StepsBack } from './steps-back.js';

/** What to do in one transaction. It may be started over, so it leaves what is not the ledger's to `ledger.effects`. */
export interface Work<Value> {
  /** Made along with the transaction's own first read, which saves a round trip. */
  readonly reads: readonly Read[];
  steps(ledger: Ledger, results: unknown[][]): Steps<Value>;
}

/** What a transaction came to. Without `done` it was spent on a correction, and the work is still to do. */
interface Outcome<Value> {
  ledger: Ledger | undefined;
  done: { value: Value } | undefined;
}

const META_READ: Read = { type: 'note', key: META_KEY };

/**
 * One instance's dealings with its store. Before any work it puts the store right if the clock has gone back or the
 * device has travelled, and after each commit it tells listeners and other instances.
 */
export class Session {
  readonly deviceZone: (now: number) => Zone = deviceZoneReader();
  /** The directory as of the last commit. */
  lanes: readonly LaneHead[] = [];
  /** Found and not yet raised. They wait for a pass, as an app may declare schedules before it listens. */
  readonly gaps: Gap[] = [];
  readonly stepsBack: StepsBack;

  readonly #settings: Settings;
  readonly #detector: GapDetector;
  readonly #emitter: Emitter;
  #channel: Channel | undefined;
  #listener: ((ids: string[]) => void) | undefined;
  // As of the last commit.
  #zone: Zone | undefined;
  #turn = 0;
  #hadSchedules = false;

  constructor(settings: Settings, detector: GapDetector, emitter: Emitter) {
    this.#settings = settings;
    this.#detector = detector;
    this.#emitter = emitter;
    this.stepsBack = new StepsBack(detector);
  }

  needsCorrection(now: number): boolean {
    return this.#detector.steppedBackMs > 0 || this.deviceZone(now) !== this.#zone;
  }

  /** Rejects with a `SchedulerError`, and then nothing was written. */
  async run<Value>(work: Work<Value>): Promise<Value> {
    for (;;) {
      const outcome: Outcome<Value> = { ledger: undefined, done: undefined };
      try {
        await this.#settings.store.transact(() => this.#transaction(work, outcome));
      } catch (error) {
        throw storeFailed(error);
      }
      this.#publish(outcome.ledger as Ledger);
      if (outcome.done) return outcome.done.value;
    }
  }

  /** Sets who hears the hints of other instances. */
  listen(listener: ((ids: string[]) => void) | undefined): void {
    if (listener === this.#listener) return;
    this.#listener = listener;
    this.#channel?.close();
    this.#channel = listener && this.#settings.store.openChannel(listener);
  }

  /** Tells other instances to look at the store. */
  hint(ids: string[]): void {
    this.#channel ??= this.#settings.store.openChannel();
    this.#channel.post(ids);
  }

  close(): void {
    if (!this.#listener) {
      this.#channel?.close();
      this.#channel = undefined;
    }
    this.#hadSchedules = false;
    this.#settings.store.close();
  }

  *#transaction<Value>(work: Work<Value>, outcome: Outcome<Value>): Transaction {
    const { limits, historyLimit, host } = this.#settings;
    const results = yield [...work.reads, META_READ];
    const note = results.pop()?.[0];
    const now = this.#detector.observe();
    const zone = this.deviceZone(now);
    const stored = readMeta(note);
    const meta = stored ?? emptyMeta(zone.name, now);
    const stepMs = stored ? this.stepsBack.pendingMs(meta, now) : 0;
    const oldZone = meta.zone;
    // Two instances can disagree about the zone for a while. Only one that saw it change, or is new, has news.
    if (stepMs === 0 && zone !== this.#zone) meta.zone = zone.name;
    // Not every commit stores the last turn, so the instance remembers it too.
    meta.turn = Math.max(meta.turn, this.#turn);

    const ledger = new Ledger(meta, limits, now);
    const seenStepMs = this.stepsBack.settle(ledger);
    outcome.ledger = ledger;
    outcome.done = undefined;
    // Every instance that saw the step raises it, though only one adjusts the store.
    const gap = gapOfStep(stepMs || seenStepMs, now);
    ledger.effects.push(() => {
      if (gap) this.gaps.push(gap);
      if (stepMs === 0) this.#zone = zone;
    });
    if (stepMs > 0) {
      yield* correctClock(ledger, stepMs);
    } else if (meta.zone !== oldZone) {
      yield* correctZone(ledger, zoneNamed(oldZone));
    } else {
      if (!stored) yield* this.#recover(ledger, note);
      outcome.done = { value: yield* work.steps(ledger, results) };
      if (ledger.touched.length > 0 && !host.isManaged) this.stepsBack.noteWrite(ledger);
    }
    return yield* ledger.commit(historyLimit);
  }

  *#recover(ledger: Ledger, damagedNote: unknown): Steps {
    const hasRows = yield* rebuildDirectory(ledger);
    ledger.isBlank = !hasRows && damagedNote === undefined;
    ledger.metaChanged ||= !ledger.isBlank;
    if (damagedNote !== undefined) {
      ledger.faults.push(
        new SchedulerError(
          'damaged-record',
          "The store's directory was damaged and has been rebuilt. Its history is lost.",
        ),
      );
    } else if (ledger.isBlank && this.#hadSchedules && !this.#settings.host.isManaged) {
      ledger.faults.push(new SchedulerError('store-failed', 'The store was cleared. Declare the schedules again.'));
    }
  }

  #publish({ meta, effects, faults, log, changedIds }: Ledger): void {
    const emitter = this.#emitter;
    this.lanes = meta.lanes;
    this.#turn = meta.turn;
    this.#hadSchedules = meta.lanes.length > 0;
    if (changedIds.length > 0) this.hint(changedIds);
    for (const effect of effects) effect();
    for (const fault of faults) emitter.emit('error', fault);
    for (const entry of log) {
      if (entry.type !== 'misfire' || !emitter.has('misfire')) continue;
      const { scheduleId, instruction, missed, cause } = entry;
      emitter.emit('misfire', { scheduleId, instruction, missed: { ...missed }, cause });
    }
    if (changedIds.length > 0) emitter.emit('change', { ids: changedIds });
  }
}
