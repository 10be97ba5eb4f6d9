import type { Gap } from 'misfire';

/** A piece of the time axis. Pieces follow each other without holes, each at a scale of its own. */
export interface Stretch {
  from: number;
  to: number;
  /** A `fold` is uneventful time that is left out, so that an old gap and the present fit in one picture. */
  kind: 'awake' | 'fold' | Gap['cause'];
}

export interface PlacedStretch extends Stretch {
  left: number;
  right: number;
}

export interface Scale {
  width: number;
  stretches: PlacedStretch[];
  /** Clamped to the picture. */
  x(at: number): number;
  shows(at: number): boolean;
}

const LAST_GAP_SHARE = 0.32;
const OLDER_GAP_SHARE = 0.16;
const FOLD_SHARE = 0.05;

export function isGap({ kind }: Stretch): boolean {
  return kind !== 'awake' && kind !== 'fold';
}

/** A gap takes a fixed share of the width, so 20 seconds and a week are equally legible. Awake time shares the rest. */
export function scaleOf(stretches: readonly Stretch[], width: number): Scale {
  const lastGap = stretches.findLast(isGap);
  const fixedShare = (stretch: Stretch): number => {
    if (isGap(stretch)) return stretch === lastGap ? LAST_GAP_SHARE : OLDER_GAP_SHARE;
    return stretch.kind === 'fold' ? FOLD_SHARE : 0;
  };
  const awakeShare = stretches.reduce((share, stretch) => share - fixedShare(stretch), 1);
  const awakeMs = stretches.reduce((sum, { kind, from, to }) => sum + (kind === 'awake' ? to - from : 0), 0);

  let edge = 0;
  const placed = stretches.map((stretch) => {
    const left = edge;
    edge += width * (fixedShare(stretch) || (awakeShare * (stretch.to - stretch.from)) / awakeMs);
    return { ...stretch, left, right: edge };
  });
  return {
    width,
    stretches: placed,
    x(at) {
      const stretch = placed.find(({ to }) => at < to);
      if (!stretch) return width;
      const { from, to, left, right } = stretch;
      return at <= from ? left : left + ((right - left) * (at - from)) / (to - from);
    },
    shows: (at) => placed.some(({ kind, from, to }) => kind !== 'fold' && at >= from && at <= to),
  };
}

/** The time from `from` to `to`, cut at the gaps in it. */
export function stretchesBetween(from: number, to: number, gaps: readonly Gap[]): Stretch[] {
  const stretches: Stretch[] = [];
  let edge = from;
  for (const gap of gaps) {
    if (gap.from < edge || gap.to > to) continue;
    stretches.push({ from: edge, to: gap.from, kind: 'awake' }, { from: gap.from, to: gap.to, kind: gap.cause });
    edge = gap.to;
  }
  return [...stretches, { from: edge, to, kind: 'awake' }];
}
