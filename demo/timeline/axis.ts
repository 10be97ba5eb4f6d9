import { svg } from '../elements.js';
import { formatLength, type TimeFormat } from '../format.js';
import { isGap, type PlacedStretch, type Scale, type Stretch } from './scale.js';

export interface Axis {
  stretches: Stretch[];
  /** The time between two grid lines. */
  stepMs: number;
  time: TimeFormat;
  /** Only a live timeline has a present. */
  now?: number;
}

const MIN_GRID_PX = 14;
const DIGIT_PX = 6.5;
const CAUSE_WORDS: Partial<Record<Stretch['kind'], string>> = { suspend: 'asleep', restart: 'closed' };

/** Round local times, wherever there is room to tell them apart. */
function gridOf(scale: Scale, stepMs: number): number[] {
  const grid: number[] = [];
  for (const { kind, from, to, left, right } of scale.stretches) {
    if (kind === 'fold' || !(((right - left) * stepMs) / (to - from) >= MIN_GRID_PX)) continue;
    const offsetMs = new Date(from).getTimezoneOffset() * 60_000;
    for (let at = Math.ceil((from - offsetMs) / stepMs) * stepMs + offsetMs; at < to; at += stepMs) grid.push(at);
  }
  return grid;
}

function shade({ kind, left, right }: PlacedStretch): SVGElement {
  return svg('rect', { class: kind === 'fold' ? 'fold' : 'gap', x: left, width: right - left, height: '100%' });
}

function rule(name: string, x: number, top = 0): SVGElement {
  return svg('line', { class: name, x1: x, x2: x, y1: top, y2: '100%' });
}

/** What lies behind every lane: the gaps, the grid and the present. */
export function drawBackdrop(scale: Scale, { stepMs, now }: Axis): SVGElement[] {
  return [
    ...scale.stretches.filter(({ kind }) => kind !== 'awake').map(shade),
    ...gridOf(scale, stepMs).map((at) => rule('grid', scale.x(at))),
    ...(now === undefined ? [] : [rule('now', scale.x(now))]),
  ];
}

export function drawAxis(scale: Scale, axis: Axis): SVGElement[] {
  const drawn: SVGElement[] = [];
  const gaps = scale.stretches.filter(isGap);
  for (const stretch of scale.stretches) {
    const x = (stretch.left + stretch.right) / 2;
    const length = formatLength(stretch.to - stretch.from);
    if (stretch.kind === 'fold') drawn.push(svg('text', { class: 'tick', x, y: 56 }, '···'));
    if (!isGap(stretch)) continue;
    drawn.push(
      shade(stretch),
      svg('text', { class: stretch === gaps.at(-1) ? 'gap-length' : 'gap-cause', x, y: 20 }, length),
      svg('text', { class: 'gap-cause', x, y: 35 }, CAUSE_WORDS[stretch.kind] ?? ''),
    );
  }
  if (axis.now !== undefined) {
    const x = scale.x(axis.now);
    drawn.push(svg('text', { class: 'now-label', x, y: 35 }, 'now'), rule('now', x, 60));
  } else {
    drawn.push(
      ...gaps.map(({ right, to }) => svg('text', { class: 'woke', x: right + 6, y: 35 }, `woke at ${axis.time(to)}`)),
    );
  }
  return [...drawn, ...drawTimes(scale, axis)];
}

function drawTimes(scale: Scale, { stepMs, time }: Axis): SVGElement[] {
  const labels: SVGElement[] = [];
  for (const { kind, from, to, left, right } of scale.stretches) {
    if (kind === 'fold' || to === from) continue;
    const halfPx = (time(from).length * DIGIT_PX) / 2;
    // Choosing by the time, not by the place, keeps a label on its line while the timeline moves.
    const every = Math.ceil((2 * halfPx + 10) / (((right - left) * stepMs) / (to - from)));
    for (const at of gridOf(scale, stepMs)) {
      const x = scale.x(at);
      const isLabelled = at >= from && at < to && Math.round(at / stepMs) % every === 0;
      const fits = x - halfPx >= left - (kind === 'awake' ? 0 : 4) && x + halfPx <= right + (kind === 'awake' ? 0 : 4);
      if (isLabelled && fits) labels.push(svg('text', { class: 'tick', x, y: 56 }, time(at)));
    }
  }
  return labels;
}
