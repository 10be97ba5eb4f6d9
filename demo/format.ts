export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export type TimeFormat = (at: number) => string;

export const toMinute: TimeFormat = new Intl.DateTimeFormat('en-GB', { timeStyle: 'short' }).format;
export const toSecond: TimeFormat = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' }).format;

const UNITS = [
  ['d', DAY],
  ['h', HOUR],
  ['min', MINUTE],
  ['s', SECOND],
] as const;

/** The largest unit and the one below it: `1 h 45 min`, `8 h`, `20 s`. */
export function formatLength(lengthMs: number): string {
  const wholeMs = Math.round(lengthMs / SECOND) * SECOND;
  const parts = UNITS.map(([name, unitMs], index) => {
    const count = Math.floor((wholeMs % (UNITS[index - 1]?.[1] ?? Infinity)) / unitMs);
    return count > 0 ? `${count} ${name}` : '';
  });
  const first = parts.findIndex(Boolean);
  return first < 0
    ? '0 s'
    : parts
        .slice(first, first + 2)
        .join(' ')
        .trim();
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-GB');
}

export function formatRuns(count: number): string {
  return count === 1 ? '1 run' : `${formatCount(count)} runs`;
}
