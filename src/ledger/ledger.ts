import type { HistoryEntry, MisfireCause } from '../api/events.js';
import { MIN_STEP_BACK_MS } from '../clock/gap-detector.js';
import { SchedulerError, show } from '../errors.js';
import type { Report } from '../misfire/apply.js';
import { type Limits, type Plan, readPlan } from '../schedules/plan.js';
import { draftOf, hasEnded, isRecord, type ScheduleRecord } from '../schedules/record.js';
import { dataOf } from '../schedules/view.js';
import type { Read, Row, Transaction, Writes } from '../store/store.js';
import { type Zone, zoneNamed } from '../timing/zone.js';
import { LAST_INSTANT, NEVER } from '../units.js';
import { firstLeft, headOf, type LaneRead, type Sighting, withHead, withRow } from './directory.js';
import { appendHistory } from './history.js';
import { dueAtOf, placed, RUNNING_LANE } from './lanes.js';
import { emptyMeta, META_KEY, type Meta } from './meta.js';

/** Part of a transaction: it yields reads and returns a value. */
export type Steps<Value = void> = Generator<readonly Read[], Value, unknown[][]>;

/** A schedule as one transaction has it. Only the ledger changes it. */
export interface Entry {
  record: ScheduleRecord;
  plan: Plan;
  /** What the store holds, if anything. */
  readonly stored: Row | undefined;
  state: 'clean' | 'renewed' | 'changed' | 'removed';
}

/** Rows are read and decided on in slices of this size, between which an asynchronous store lets other tasks run. */
export const SLICE = 250;

/**
 * One transaction's view of the store. It checks what it reads, gathers what changes, and keeps lanes, their directory
 * and the history in step with the records.
 */
export class Ledger {
  /**
   * Never used. A full collection between two transactions would free the shape of a class with no instance, and all
   * the optimised code that relies on it, which halves the speed of the next burst.
   */
  static readonly specimen: Ledger = new Ledger(emptyMeta('UTC', LAST_INSTANT), {} as Limits, LAST_INSTANT);

  readonly meta: Meta;
  readonly now: number;
  readonly zone: Zone;
  /** For the history, and for events once committed. */
  readonly log: HistoryEntry[] = [];
  readonly faults: SchedulerError[] = [];
  /** What to do once committed. A transaction may be started over, so until then it changes nothing outside itself. */
  readonly effects: (() => void)[] = [];
  /** Known after `commit`. */
  readonly changedIds: string[] = [];
  /** Set by whoever changes `meta` in a way that must be stored. */
  metaChanged = false;
  /** Set if another commit is sure to follow, so that a head which only rose can be left to it. */
  moreToCome = false;
  /** The store holds nothing yet. */
  isBlank = false;
  /** What counts as due. */
  horizon: number;

  readonly #limits: Limits;
  readonly #entries = new Map<string, Entry>();
  readonly #dirty: Entry[] = [];
  #damaged: Map<string, Row> | undefined;
  readonly #sightings: Sighting[] = [];

  constructor(meta: Meta, limits: Limits, now: number) {
    this.meta = meta;
    this.now = now;
    this.horizon = now;
    this.zone = zoneNamed(meta.zone);
    this.#limits = limits;
  }

  /** The entries that this transaction has changed. */
  get touched(): readonly Entry[] {
    return this.#dirty;
  }

  planOf(spec: ScheduleRecord['spec'], zone = this.zone): Plan {
    return readPlan(spec, this.#limits, zone);
  }

  /** A schedule that has been read or created. */
  get(id: string): Entry | undefined {
    const entry = this.#entries.get(id);
    return entry?.state === 'removed' ? undefined : entry;
  }

  /** Takes in a row that was read, or sets it aside if it is damaged. */
  admit(row: Row): Entry | undefined {
    const entry = this.#entries.get(row.id) ?? this.#check(row);
    return entry?.state === 'removed' ? undefined : entry;
  }

  admitAll(rows: readonly unknown[] = []): Entry[] {
    const entries: Entry[] = [];
    for (const row of rows) {
      const entry = this.admit(row as Row);
      if (entry) entries.push(entry);
    }
    return entries;
  }

  /** Reads the first rows of lanes, which also tells where their heads are. The rows are not yet admitted. */
  *look(reads: readonly LaneRead[]): Steps<Sighting[]> {
    const results = yield reads;
    const sightings = reads.map((read, index) => ({ read, rows: results[index] as Row[] }));
    this.#sightings.push(...sightings);
    return sightings;
  }

  /** Visits schedules in id order while `visit` returns true. `expected` is how many it is likely to want. */
  *scan(afterId: string, group: string | null, expected: number, visit: (entry: Entry) => boolean): Steps {
    for (let lastId = afterId, limit = Math.min(expected, SLICE); ; limit = SLICE) {
      const [rows = []] = yield [{ type: 'scan', afterId: lastId, group, limit }];
      for (const entry of this.admitAll(rows)) {
        const wantsMore = visit(entry);
        if (entry.state === 'clean') this.#entries.delete(entry.record.id);
        if (!wantsMore) return;
      }
      if (rows.length < limit) return;
      lastId = (rows.at(-1) as Row).id;
    }
  }

  create(record: ScheduleRecord, plan: Plan): Entry {
    const entry = this.#entries.get(record.id) ?? { record, plan, stored: undefined, state: 'clean' };
    this.#entries.set(record.id, entry);
    entry.plan = plan;
    this.update(entry, record);
    return entry;
  }

  /** With `notBefore`, a schedule that is still due goes behind the others that are. */
  update(entry: Entry, record: ScheduleRecord, notBefore = -NEVER): void {
    this.#place(entry, record, notBefore);
    const isSpent = record.generated && !record.failed && record.runs.length === 0 && hasEnded(record);
    this.#mark(entry, isSpent ? 'removed' : 'changed');
  }

  /** A change that users cannot see, and are not told of. */
  renew(entry: Entry, record: ScheduleRecord): void {
    this.#place(entry, record, -NEVER);
    if (entry.state === 'clean') this.#mark(entry, 'renewed');
  }

  remove(entry: Entry): void {
    this.#mark(entry, 'removed');
  }

  report(scheduleId: string, report: Report | null, cause: MisfireCause): void {
    if (report) this.log.push({ type: 'misfire', scheduleId, ...report, cause, foundAt: this.now });
  }

  /** Makes sure that the directory leads to `row`. */
  announce(row: Row): void {
    const lanes = withRow(this.meta.lanes, row, this.now);
    this.metaChanged ||= lanes !== this.meta.lanes;
    this.meta.lanes = lanes;
  }

  /** Ends the transaction. */
  *commit(historyLimit: number): Transaction {
    const unseen = this.#unseenHeads();
    if (unseen.length > 0) yield* this.look(unseen);
    return this.#writes(historyLimit);
  }

  #writes(historyLimit: number): Writes {
    const { meta, now } = this;
    const before = meta.lanes;
    for (const sighting of this.#sightings) {
      const dueAt = firstLeft(sighting, this.#stays);
      if (dueAt !== undefined) meta.lanes = withHead(meta.lanes, sighting.read.lane, dueAt, now);
    }
    // What is written now must be noticed if the clock goes back, so `seenAt` keeps up with it.
    const isOutdated = this.#dirty.length > 0 && (this.isBlank || now - meta.seenAt > MIN_STEP_BACK_MS);
    if (!this.moreToCome) this.metaChanged ||= meta.lanes !== before || isOutdated;

    const put: Row[] = [];
    const remove: string[] = [];
    const notes: [string, unknown][] = [];
    for (const { record, state, stored } of this.#dirty) {
      if (state !== 'renewed') this.changedIds.push(record.id);
      if (state !== 'removed') {
        put.push(record);
        this.announce(record);
      } else if (stored) {
        remove.push(record.id);
      }
    }
    for (const [id, row] of this.#damaged ?? []) {
      if (!this.get(id)) remove.push(id);
      if (!this.#entries.has(id)) this.changedIds.push(id);
      notes.push([`damaged:${id}`, row]);
    }
    if (this.log.length > 0 && historyLimit > 0) {
      notes.push(...appendHistory(meta, this.log, historyLimit));
      this.metaChanged = true;
    }
    if (this.metaChanged) {
      meta.seenAt = now;
      notes.push([META_KEY, meta]);
    }
    return { put, remove, notes };
  }

  #check(row: Row): Entry | undefined {
    if (this.#damaged?.has(row.id)) return undefined;
    try {
      if (!isRecord(row)) throw new Error('Its fields are not those of a schedule.');
      dataOf(row);
      const entry: Entry = { record: row, plan: this.planOf(row.spec), stored: row, state: 'clean' };
      this.#entries.set(row.id, entry);
      return entry;
    } catch (cause) {
      this.#damaged = (this.#damaged ?? new Map()).set(row.id, row);
      const message = `The stored schedule ${show(row.id)} is damaged and was set aside. Declare it again.`;
      this.faults.push(new SchedulerError('damaged-record', message, { cause }));
      return undefined;
    }
  }

  /** Any record but the stored one was made in this transaction, and becomes the ledger's to edit. */
  #place(entry: Entry, record: ScheduleRecord, notBefore: number): void {
    const draft = record === entry.stored ? draftOf(record) : record;
    entry.record = placed(draft, entry.plan, ++this.meta.turn, this.horizon, notBefore);
  }

  #mark(entry: Entry, state: Entry['state']): void {
    if (entry.state === 'clean') this.#dirty.push(entry);
    entry.state = state;
  }

  readonly #stays = ({ id }: Row): boolean =>
    (this.#entries.get(id)?.state ?? 'clean') === 'clean' && !this.#damaged?.has(id);

  /** Reads for the lanes whose first row may have left, and whose next is not among the rows seen. */
  #unseenHeads(): LaneRead[] {
    const lanes = this.#sightings.map(({ read }) => read.lane);
    let leavers = this.#damaged?.size ?? 0;
    for (const { stored } of this.#dirty) {
      if (!stored?.lane || stored.lane === RUNNING_LANE) continue;
      leavers++;
      const { lane, place } = stored;
      if (!lanes.includes(lane) && dueAtOf(lane, place) <= (headOf(this.meta.lanes, lane)?.dueAt ?? NEVER))
        lanes.push(lane);
    }
    if (lanes.length === 0) return [];
    return lanes
      .filter(
        (lane) =>
          !this.#sightings.some((seen) => seen.read.lane === lane && firstLeft(seen, this.#stays) !== undefined),
      )
      .map((lane) => ({ type: 'lane', lane, until: NEVER, limit: leavers + 1 }));
  }
}
