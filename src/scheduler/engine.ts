import { GapDetector } from '../clock/gap-detector.js';
import { type SchedulerError, storeFailed } from '../errors.js';
import { RUNNING_LANE } from '../ledger/lanes.js';
import * as agenda from '../pass/agenda.js';
import { type Attempt, Attempts } from '../pass/attempts.js';
import { Gates } from '../pass/gates.js';
import { Owners } from '../pass/owners.js';
import { type Mandate, NO_OUTLOOK, type Outlook, type PassParts, passOf } from '../pass/pass.js';
import { HEARTBEAT_MS, type Presence, type PresenceParts } from '../pass/presence.js';
import { LEASE_MS, longestSilenceMs } from '../runs/lease.js';
import { NEVER } from '../units.js';
import { Backoff } from './backoff.js';
import { type Call, Calls } from './calls.js';
import { Emitter } from './emitter.js';
import { Errands, type Terms } from './errands.js';
import { Session } from './session.js';
import type { Settings } from './settings.js';
import { Supply } from './supply.js';
import { Waker } from './waker.js';

/** The longest that the engine keeps its thread without letting other tasks run. */
const BREATH_MS = 8;
/** How long an ending waits for those of the runs that were claimed with it, so that they share a commit. */
const LINGER_MS = 3;

/** The loop. It has one transaction open at a time: either some calls, or a pass. */
export class Engine {
  readonly settings: Settings;
  readonly parts: PassParts;

  readonly #calls = new Calls();
  readonly #errands = new Errands();
  readonly #waker: Waker;
  readonly #supply: Supply;
  readonly #storeBackoff: Backoff;
  readonly #passWaiters: ((fault?: SchedulerError) => void)[] = [];
  #outlook = NO_OUTLOOK;
  #passes = 0;
  #isStarted = false;
  /** Aborted by `stop`, and there from the first `start` or `runDue` until the last pass of that `stop`. */
  #shift: AbortController | undefined;
  #activeSince = 0;
  #leaveHost: (() => void) | undefined;
  #isPumping = false;
  #wantsPass = false;
  #lingerUntilMs = NEVER;
  #breathedAtMs = 0;

  constructor(settings: Settings, createPresence: (parts: PresenceParts) => Presence) {
    const { clock, host, runner, concurrency } = settings;
    const emitter = new Emitter();
    const detector = new GapDetector(clock);
    const session = new Session(settings, detector, emitter);
    const gates = new Gates(settings, emitter);
    const owners = new Owners(host, this.#wake);
    const attempts = new Attempts(runner, detector, emitter, (attempt) => this.#onEnding(attempt));
    const presence = createPresence({ instanceId: owners.instanceId, host, detector, session, gates });
    this.settings = settings;
    this.parts = { host, concurrency, emitter, detector, session, gates, owners, attempts, presence };
    this.#storeBackoff = new Backoff(detector);
    this.#waker = new Waker(clock, host, detector, () => this.#onTimer());
    this.#supply = new Supply(settings, detector, (fault, isFirst) => {
      if (fault) this.#calls.rejectNeedy(fault);
      if (fault) this.#errands.fail(fault);
      if (fault && isFirst) emitter.emit('error', fault);
      this.#wantsPass ||= !fault;
      this.#kick();
    });
  }

  call<Value>(call: Call<Value>): Promise<Value> {
    this.#kick();
    return this.#calls.add(call);
  }

  async start(): Promise<void> {
    this.#activate();
    this.#isStarted = true;
    if (!this.settings.runner.isReady) {
      // The store opens while the worker loads.
      this.#wake();
      await this.#supply.prepare();
    }
    const fault = this.#isStarted ? await this.pass() : undefined;
    if (fault?.code !== 'newer-format') return;
    await this.stop();
    throw fault;
  }

  async stop(): Promise<void> {
    const { attempts, session, presence } = this.parts;
    const shift = this.#shift;
    this.#isStarted = false;
    shift?.abort();
    attempts.interrupt('the scheduler was stopped');
    // A call that does nothing is answered after all earlier ones.
    if (this.#calls.length > 0) await this.call({ needsJobs: false, id: undefined, apply() {} }).catch(() => {});
    if (shift) await this.pass();
    // It was started again meanwhile.
    if (this.#shift !== shift && this.#shift) return;
    this.#shift = undefined;
    presence.reset();
    this.rest();
    session.close();
    await this.settings.runner.close();
  }

  /** Resolves to when it should be called again. */
  runDue(terms: Terms): Promise<number> {
    const done = this.#errands.add(terms, this.#activate());
    if (!this.settings.runner.isReady) void this.#supply.prepare();
    this.#wake();
    return done;
  }

  /** Makes one pass, even if nothing may be started. Resolves to its fault, if it had one. */
  pass(): Promise<SchedulerError | undefined> {
    this.#wake();
    return new Promise((resolve) => this.#passWaiters.push(resolve));
  }

  /** Holds what the instance needs in its present state, and lets go of the rest. */
  rest(): void {
    const { host, owners, attempts, session, emitter, detector } = this.parts;
    const isActive = this.#isActive;
    if (!isActive) session.stepsBack.watch(false);
    session.listen(isActive || emitter.has('change') ? this.#onHint : undefined);
    if (!this.#isPumping && (!isActive || attempts.all.length === 0)) owners.leaveOffice();
    if (isActive) {
      this.#leaveHost ??= host.receive({ wake: this.#wake, owner: () => owners.own });
      const passInMs = this.#isPumping ? NEVER : this.#passInMs(detector.observe());
      if (passInMs <= 0) this.#wake();
      this.#waker.wakeIn(Math.min(passInMs > 0 ? passInMs : NEVER, attempts.deadlineMs - detector.awakeMs));
    } else if (this.#leaveHost) {
      this.#leaveHost();
      this.#leaveHost = undefined;
      this.#waker.clear();
      owners.watch([]);
    }
  }

  /** When a pass is next needed, by an instance that is not started. */
  get wakeAt(): number {
    return agenda.wakeAt(this.parts, this.#outlook);
  }

  get #isActive(): boolean {
    return (
      this.#isStarted || !this.#errands.isEmpty || (this.#shift !== undefined && this.parts.attempts.all.length > 0)
    );
  }

  #activate(): AbortSignal {
    const { detector, host, session } = this.parts;
    if (!this.#isActive) {
      session.stepsBack.watch(true);
      this.#activeSince = detector.observe();
      // It had no timer, so it cannot tell whether it was frozen along with everyone else.
      if (host.witness) detector.forget();
    }
    if (!this.#shift || this.#shift.signal.aborted) this.#shift = new AbortController();
    return this.#shift.signal;
  }

  #passInMs(now: number): number {
    const { session, detector } = this.parts;
    if (this.#storeBackoff.isFailing) return this.#storeBackoff.leftMs;
    const outlook = this.#outlook;
    const isPollDue = this.#isStarted && now - outlook.now >= HEARTBEAT_MS;
    if (isPollDue || detector.absence || session.needsCorrection(now)) return 0;
    let at = agenda.dutyAt(this.parts, outlook);
    let inMs = this.#lingerUntilMs - detector.awakeMs;
    if (this.#isStarted || this.#errands.isLive) {
      const canStart = !outlook.isFull && (this.settings.runner.isReady || this.#supply.isIdle);
      at = Math.min(at, agenda.reviewAt(this.parts, outlook), canStart ? agenda.dueAt(this.parts, outlook) : NEVER);
      inMs = Math.min(inMs, this.#supply.retryInMs);
    }
    return Math.min(at - now, inMs);
  }

  readonly #wake = (): void => {
    this.#wantsPass = true;
    this.#kick();
  };

  readonly #onHint = (ids: string[]): void => {
    if (this.#isActive) this.#wake();
    if (ids.length > 0) this.parts.emitter.emit('change', { ids });
  };

  #onTimer(): void {
    const { clock } = this.settings;
    this.#breathedAtMs = clock.monotonic();
    // A test clock fires timers early, to show a jump.
    this.parts.detector.observe(!clock.hold);
    this.parts.attempts.expire();
    this.rest();
  }

  #onEnding({ pass }: Attempt): void {
    const { attempts, detector } = this.parts;
    if (this.settings.clock.hold || !attempts.all.some((other) => !other.ending && other.pass === pass)) {
      this.#wake();
    } else if (this.#lingerUntilMs === NEVER) {
      detector.observe();
      this.#lingerUntilMs = detector.awakeMs + LINGER_MS;
      this.#kick();
    }
  }

  #kick(): void {
    if (this.#isPumping) return;
    this.#isPumping = true;
    if (this.parts.attempts.all.length === 0) this.#breathedAtMs = this.settings.clock.monotonic();
    void this.#pump(this.settings.clock.hold?.());
  }

  async #pump(release: (() => void) | undefined): Promise<void> {
    const { clock, runner } = this.settings;
    // Calls that are made together get into one commit.
    await Promise.resolve();
    if (this.#isActive && !this.#leaveHost) this.rest();
    for (let hasWorked = true; hasWorked; ) {
      hasWorked = false;
      // A pass sees the calls made before it, and is not kept waiting by later ones.
      for (let left = this.#calls.length; left > 0; hasWorked = true) {
        if (this.#calls.firstNeedsJobs && !runner.names) {
          void this.#supply.prepare();
          break;
        }
        left -= await this.#runCalls();
      }
      if (this.#wantsPass && (this.#isActive || this.#passWaiters.length > 0)) {
        await this.#pass();
        hasWorked = true;
      }
      const hasMore = this.#wantsPass || this.#calls.length + this.parts.attempts.all.length > 0;
      if (hasWorked && hasMore && clock.monotonic() - this.#breathedAtMs > BREATH_MS) {
        await clock.breathe();
        this.#breathedAtMs = clock.monotonic();
      }
    }
    this.#isPumping = false;
    this.#wantsPass = false;
    this.rest();
    release?.();
  }

  /** Returns how many were run. */
  async #runCalls(): Promise<number> {
    const { session, host, gates } = this.parts;
    const batch = this.#calls.take(this.settings.runner.names !== undefined);
    try {
      const { touched } = await session.run(batch);
      // The directory tells what a call changed, except of schedules that are running.
      this.#wantsPass ||= this.#storeBackoff.isFailing || touched.some(({ stored }) => stored?.lane === RUNNING_LANE);
      for (const { record } of touched) gates.askAgain(record.lane);
      if (host.onCommit) await host.onCommit(this.wakeAt);
      batch.answer();
    } catch (fault) {
      batch.fail(storeFailed(fault));
    }
    return batch.size;
  }

  async #pass(): Promise<void> {
    const { host, owners, session, emitter } = this.parts;
    const { runner, clock } = this.settings;
    const pass = ++this.#passes;
    const beganAtMs = clock.monotonic();
    const waiters = this.#passWaiters.splice(0);
    this.#wantsPass = false;
    this.#lingerUntilMs = NEVER;
    let fault: SchedulerError | undefined;
    try {
      if (!owners.own) await owners.takeOffice();
      if (!runner.isReady && (this.#isStarted || !this.#errands.isEmpty)) this.#supply.prepareInTime();
      const mandate = this.#mandate(pass);
      // While the store was failing, no owner could renew a lease.
      if (this.#storeBackoff.isFailing) this.parts.detector.forget();
      const outlook = await session.run(passOf(this.parts, mandate, this.#outlook.readAhead));
      this.#outlook = outlook;
      this.#storeBackoff.clear();
      owners.watch(outlook.otherOwners);
      if (host.onCommit) await host.onCommit(this.wakeAt);
      if (host.flush && outlook.claimed.length > 0) await host.flush(outlook.claimed.some(({ run }) => run.deaths > 0));
      if (outlook.claimed.length > 0) this.#startAll(outlook, pass, beganAtMs);
      this.#conclude(mandate);
    } catch (error) {
      fault = storeFailed(error);
      const isFirst = this.#storeBackoff.fail(longestSilenceMs(this.#outlook.ownLeaseAt, clock.now()));
      if (isFirst && (this.#isStarted || this.#errands.isEmpty)) emitter.emit('error', fault);
      this.#errands.fail(fault);
    }
    for (const resolve of waiters) resolve(fault);
  }

  /** A claim that is not started is given back by the next pass, if it still stands. */
  #startAll({ claimed, now }: Outlook, pass: number, beganAtMs: number): void {
    const { runner, clock } = this.settings;
    const { attempts, detector } = this.parts;
    // After a freeze or a sleep in the middle of the commit, others may have taken the runs over.
    const isStale = Math.max(Math.abs(detector.observe() - now), clock.monotonic() - beganAtMs) >= LEASE_MS;
    this.#errands.spend(claimed.length);
    for (const one of claimed) {
      if (!isStale && this.#shift?.signal.aborted === false && runner.isReady) attempts.start(one, pass);
      else this.#wantsPass = true;
    }
  }

  #mandate(pass: number): Mandate {
    const { isReady } = this.settings.runner;
    const isStarted = this.#isStarted;
    const { starts, horizon, requeueBy } = this.#errands.mandate(pass, this.parts.detector.observe(), isReady);
    return {
      isStarted,
      starts: isReady ? (isStarted ? Infinity : starts) : 0,
      horizon: isStarted ? NEVER : horizon,
      requeueBy,
      activeSince: this.#activeSince,
    };
  }

  #conclude({ starts, horizon }: Mandate): void {
    const { owners, attempts } = this.parts;
    const { now, isFull } = this.#outlook;
    const dueAt = agenda.dueAt(this.parts, this.#outlook);
    this.#wantsPass ||= starts > 0 && !isFull && dueAt <= Math.min(now, horizon);
    if (!this.#errands.isEmpty && owners.asking === 0)
      this.#errands.conclude({ now, attempts: attempts.all, dueAt, isFull, wakeAt: this.wakeAt });
  }
}
