import type { Gap } from '../api/events.js';
import { MIN_GAP_MS } from '../clock/gap-detector.js';
import { stepBack, stepOf } from '../schedules/clock-back.js';
import { draftOf, type ScheduleRecord } from '../schedules/record.js';
import { travel } from '../schedules/travel.js';
import type { Zone } from '../timing/zone.js';
import { NEVER } from '../units.js';
import { placed } from './lanes.js';
import type { Entry, Ledger, Steps } from './ledger.js';

// The only work that visits every schedule.

/** The gap that a step back makes, if it is long enough to report. */
export function gapOfStep(ms: number, now: number): Gap | null {
  return ms < MIN_GAP_MS ? null : { from: now + ms, to: now, cause: 'clock-back' };
}

/** Adjusts the store to a clock that has gone back by `ms`. */
export function* correctClock(ledger: Ledger, ms: number): Steps {
  const { meta, now } = ledger;
  const step = stepOf(ms, meta.leap, now);
  yield* reviseAll(ledger, ({ record, plan }) => stepBack(record, plan, step, now));
  meta.clockEpoch++;
  meta.leap = null;
  meta.aliveAt &&= Math.min(meta.aliveAt, now);
  meta.watchers = meta.watchers.map(([instanceId, at]) => [instanceId, at - ms]);
  meta.suspectedGap = null;
  meta.lastGap = null;
  const gap = gapOfStep(ms, now);
  if (gap) ledger.log.push({ type: 'gap', ...gap });
}

/** Moves the schedules that follow the device from `oldZone` to the ledger's zone. */
export function* correctZone(ledger: Ledger, oldZone: Zone): Steps {
  yield* reviseAll(ledger, ({ record, plan }) =>
    plan.timing.followsDevice ? travel(record, ledger.planOf(record.spec, oldZone), plan, ledger.now) : record,
  );
}

/** Makes the directory of lanes anew, after the note that held it was lost. Returns whether there were any rows. */
export function* rebuildDirectory(ledger: Ledger): Steps<boolean> {
  let hasRows = false;
  yield* ledger.scan('', null, Infinity, ({ record }) => {
    ledger.announce(record);
    hasRows = true;
    return true;
  });
  return hasRows;
}

function* reviseAll(ledger: Ledger, revise: (entry: Entry) => ScheduleRecord): Steps {
  ledger.metaChanged = true;
  yield* ledger.scan('', null, Infinity, (entry) => {
    const record = revise(entry);
    const { lane, place } = placed(draftOf(record), entry.plan, 0, ledger.now, -NEVER);
    if (record !== entry.record) ledger.update(entry, record);
    else if (lane !== record.lane || place !== record.place) ledger.renew(entry, record);
    return true;
  });
}
