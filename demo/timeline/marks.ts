import { html, svg } from '../elements.js';

const circle = (radius: number): string =>
  `M${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** Each kind has a shape of its own, so none depends on its colour. */
const MARKS = {
  'on-time': { label: 'ran on time', path: circle(4.5) },
  missed: { label: 'missed, made up for', path: circle(4) },
  'catch-up': { label: 'catch-up run', path: 'M0-7 7 0 0 7-7 0z' },
  dropped: { label: 'missed, dropped', path: 'M-4-4 4 4M4-4-4 4' },
  interrupted: { label: 'interrupted', path: 'M0-5 5.5 4.5h-11z' },
  upcoming: { label: 'to come', path: 'M0-4v8' },
};

export type MarkKind = keyof typeof MARKS;

export function mark(kind: MarkKind, x: number, y: number): SVGElement {
  return svg('path', { class: `mark ${kind}`, d: MARKS[kind].path, transform: `translate(${x.toFixed(1)} ${y})` });
}

export function legend(kinds: readonly MarkKind[]): HTMLElement {
  const items = kinds.map((kind) =>
    html('li', {}, svg('svg', { width: 16, height: 16 }, mark(kind, 8, 8)), MARKS[kind].label),
  );
  return html('ul', { class: 'legend', 'aria-hidden': 'true' }, ...items);
}
