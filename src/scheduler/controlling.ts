import type { Schedule } from '../api/scheduler.js';
import { refuse } from '../errors.js';
import { readName, readObject } from '../input/fields.js';
import { readMoment } from '../input/time.js';
import { RUNNING_LANE } from '../ledger/lanes.js';
import type { Entry, Ledger } from '../ledger/ledger.js';
import { readInstructionName } from '../misfire/instructions.js';
import { entryOf, interruption } from '../runs/finish.js';
import * as control from '../schedules/control.js';
import type { Change } from '../schedules/declare.js';
import { isClaimed } from '../schedules/record.js';
import type { Engine } from './engine.js';
import { view } from './reading.js';
import { readTarget } from './targets.js';

export function unschedule(engine: Engine, target: unknown): Promise<number> {
  return forEachOf(engine, target, (ledger, entry) => {
    const { id, lane, runs } = entry.record;
    if (lane === RUNNING_LANE) {
      const why = 'its schedule was removed';
      for (const run of runs.filter(isClaimed))
        ledger.log.push(entryOf(id, entry.plan.job, run, interruption(why, false), ledger.now, null));
      ledger.effects.push(() => engine.parts.attempts.interrupt(why, id));
    }
    ledger.remove(entry);
    return true;
  });
}

export function pause(engine: Engine, target: unknown): Promise<number> {
  return forEachOf(engine, target, (ledger, entry) => commit(ledger, entry, control.pause(entry.record, ledger.now)));
}

export function resume(engine: Engine, target: unknown, options: unknown = {}): Promise<number> {
  const { misfire } = readObject('options', options, ['misfire']);
  const name = misfire === undefined ? undefined : readInstructionName(misfire);
  return forEachOf(engine, target, (ledger, entry) =>
    commit(ledger, entry, control.resume(entry.record, entry.plan, name, ledger.now)),
  );
}

export function runNow(engine: Engine, given: unknown, options: unknown = {}): Promise<Schedule> {
  const id = readName('id', given);
  const { scheduledAt } = readObject('options', options, ['scheduledAt']);
  const moment = scheduledAt === undefined ? undefined : readMoment('scheduledAt', scheduledAt);
  return engine.call({
    needsJobs: false,
    id,
    apply(ledger) {
      const entry = ledger.get(id) ?? refuse('id', id, 'is not a schedule. Declare it first.');
      const at = moment === undefined ? ledger.now : entry.plan.timing.zone.resolve(moment);
      ledger.update(entry, control.addManualRun(entry.record, engine.parts.owners.newId(), at, ledger.now));
      return view(engine, ledger, entry);
    },
  });
}

/** Resolves to the number of schedules that `act` changed. */
function forEachOf(engine: Engine, target: unknown, act: (ledger: Ledger, entry: Entry) => boolean): Promise<number> {
  const chosen = readTarget(target);
  if (typeof chosen === 'string') {
    const apply = (ledger: Ledger): number => {
      const entry = ledger.get(chosen);
      return entry && act(ledger, entry) ? 1 : 0;
    };
    return engine.call({ needsJobs: false, id: chosen, apply });
  }
  return engine.call({
    needsJobs: false,
    *steps(ledger) {
      let count = 0;
      yield* ledger.scan('', chosen.group, Infinity, (entry) => {
        if (chosen.matches(entry) && act(ledger, entry)) count++;
        return true;
      });
      return count;
    },
  });
}

function commit(ledger: Ledger, entry: Entry, change: Change | null): boolean {
  if (!change) return false;
  ledger.report(change.record.id, change.report, 'paused');
  ledger.update(entry, change.record);
  return true;
}
