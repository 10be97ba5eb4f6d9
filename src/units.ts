export const SECOND = 1000;
export const MINUTE = 60_000;
export const HOUR = 3_600_000;
export const DAY = 86_400_000;

/** The time of what will not happen. It sorts last and needs no special case in `Math.min`; users see `null`. */
export const NEVER = Infinity;

/** The end of the year 9999, after which nothing is scheduled. */
export const LAST_INSTANT = 253_402_300_799_999;

export function orNull(at: number): number | null {
  return at === NEVER ? null : at;
}

export function floorTo(at: number, unitMs: number): number {
  return Math.floor(at / unitMs) * unitMs;
}
