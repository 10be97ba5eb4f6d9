import type { Length } from '../input/duration.js';
import { DAY, floorTo, LAST_INSTANT, NEVER } from '../units.js';
import type { Anchor, Next } from './timetable.js';
import type { Zone } from './zone.js';

const LONGEST_MONTH_MS = 31 * DAY;
const MEAN_MONTH_MS = 30.436875 * DAY;

/** Steps of days or months on the wall clock. Each is counted from the anchor, so a month's end does not drift. */
export function calendarTimetable({ days, months }: Length, { anchorAt, anchorWall }: Anchor, zone: Zone): Next {
  const wallOf = (step: number): number =>
    days ? anchorWall + step * days * DAY : addMonths(anchorWall, step * months);
  return (after) => {
    const slackMs = days ? 2 * DAY : LONGEST_MONTH_MS;
    for (let step = Math.floor((after - anchorWall - slackMs) / (days * DAY + months * MEAN_MONTH_MS)); ; step++) {
      const wall = wallOf(step);
      if (wall > LAST_INSTANT) return NEVER;
      // The anchor may be the second pass of a repeated hour, which no wall time names.
      const at = step === 0 ? anchorAt : zone.toInstant(wall);
      if (at > after) return at;
    }
  };
}

function addMonths(wall: number, months: number): number {
  const date = new Date(wall);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + months];
  const midnight = Math.min(Date.UTC(year, month, date.getUTCDate()), Date.UTC(year, month + 1, 0));
  return midnight + wall - floorTo(wall, DAY);
}
