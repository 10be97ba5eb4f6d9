import type { Gap } from 'misfire';
import { byId, setText } from '../elements.js';
import { DAY, formatLength, toSecond } from '../format.js';

const withDate = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' }).format;

export function describeGap({ from, to, cause }: Gap): string {
  if (cause === 'clock-back') return `The clock went back by ${formatLength(from - to)}.`;
  const time = to - from < DAY ? toSecond : withDate;
  const what = cause === 'restart' ? 'closed' : 'asleep';
  return `This page was ${what} for ${formatLength(to - from)}, from ${time(from)} to ${time(to)}.`;
}

/** Returns the function that points a visitor to the live timeline, if it is out of sight when a gap ends. */
export function mountGapNotice(section: HTMLElement): (gap: Gap) => void {
  const notice = byId('gap-notice', HTMLElement);
  let isInSight = false;
  const watch = (entries: IntersectionObserverEntry[]): void => {
    isInSight = entries.at(-1)?.isIntersecting ?? false;
    if (isInSight) notice.hidden = true;
  };
  new IntersectionObserver(watch, { rootMargin: '-30% 0px' }).observe(section);
  byId('gap-notice-close', HTMLButtonElement).addEventListener('click', () => (notice.hidden = true));

  return ({ from, to, cause }) => {
    if (isInSight || cause === 'clock-back') return;
    setText(byId('gap-notice-text', HTMLElement), `You were away for ${formatLength(to - from)}.`);
    notice.hidden = false;
  };
}
