import type { CanonicalTiming } from '../timing/timing.js';
import { zoneNamed } from '../timing/zone.js';
import { NEVER, orNull } from '../units.js';
import type { Plan } from './plan.js';
import { type Draft, draftOf, type ScheduleRecord } from './record.js';

/** The plan's timing, without the pauses that the record has to step over. */
export function timingOf({ holes }: ScheduleRecord, { timing }: Plan): CanonicalTiming {
  if (holes.length === 0) return timing;
  const pauses = {
    zone: zoneNamed('UTC'),
    identity: () => holes,
    coversUntil: (at: number) => (holes.find(([from, to]) => at >= from && at <= to)?.[1] ?? at - 1) + 1,
  };
  return { ...timing, exclusions: [...timing.exclusions, pauses] };
}

/** Moves the cursor to `at`. `inBacklog` says that the occurrence it leaves was part of a reported backlog. */
export function movedTo(
  record: ScheduleRecord,
  plan: Plan,
  at: number,
  used: number,
  now: number,
  inBacklog = false,
): Draft {
  const nextAt = used < plan.timing.count ? at : NEVER;
  const moved = draftOf(record);
  moved.nextAt = orNull(nextAt);
  moved.used = used;
  moved.jitterMs = drawJitter(plan, nextAt, now);
  moved.heldUntil = null;
  moved.behind = inBacklog && nextAt <= now;
  if (!moved.behind) moved.resumed = null;
  if (moved.holes.length > 0) moved.holes = moved.holes.filter(([, to]) => to >= nextAt);
  return moved;
}

/** If the run before was delayed past this occurrence, that wait is part of the jitter too, and so not lateness. */
export function drawJitter({ jitterMs }: Plan, nextAt: number, now: number): number {
  if (jitterMs === 0) return 0;
  const waitedMs = now - nextAt;
  return Math.max(Math.round(Math.random() * jitterMs), waitedMs <= jitterMs ? waitedMs : 0);
}
