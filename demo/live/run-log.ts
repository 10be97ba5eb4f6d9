import { html } from '../elements.js';
import { formatCount, SECOND, toSecond } from '../format.js';
import type { Attempt } from '../timeline/story.js';

const ROWS = 12;

/** The latest attempts of all tabs, newest first. */
export function runLogRows(attempts: readonly Attempt[]): HTMLElement[] {
  return attempts
    .toSorted((a, b) => b.startedAt - a.startedAt)
    .slice(0, ROWS)
    .map((attempt) => {
      const cells = [toSecond(attempt.startedAt), attempt.scheduleId, attempt.tab ?? '?', resultOf(attempt)];
      return html('tr', {}, ...cells.map((text) => html('td', {}, text)));
    });
}

function resultOf({ outcome, attempt, missed, scheduledAt, startedAt }: Attempt): string {
  const parts: string[] = [outcome];
  if (attempt > 1) parts.push(`attempt ${attempt}`);
  if (missed) parts.push(`for ${formatCount(missed.count)} missed`);
  else if (startedAt - scheduledAt >= 2 * SECOND) parts.push(`due at ${toSecond(scheduledAt)}`);
  return parts.join(', ');
}
