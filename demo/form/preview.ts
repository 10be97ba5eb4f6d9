import { occurrences, type Timing } from 'misfire';
import { byId, html, setText } from '../elements.js';
import { SECOND } from '../format.js';

const PREVIEWED = 5;
const FRESH_MS = 5 * SECOND;
const NONE_AHEAD = 'None ahead. A time already past is a misfire too: add it and see.';

let refresh: ReturnType<typeof setTimeout> | undefined;

/** Lists the next occurrences of a valid timing, and keeps them from slipping into the past. */
export function showPreview(timing: Timing | undefined): void {
  clearTimeout(refresh);
  const instants = timing ? ifDeclaredAt(timing, Date.now()) : [];
  const options = { dateStyle: 'medium', timeStyle: 'long', timeZone: timing?.timeZone } as const;
  const { format } = new Intl.DateTimeFormat('en-GB', options);
  byId('preview', HTMLElement).replaceChildren(...instants.map((at) => html('li', {}, format(at))));
  const note = timing ? NONE_AHEAD : 'They show once the form is right.';
  setText(byId('preview-note', HTMLElement), instants.length > 0 ? '' : note);
  if (timing) refresh = setTimeout(() => showPreview(timing), FRESH_MS);
}

/** An interval runs the moment it is declared, and `after` alone would leave that run out. */
function ifDeclaredAt(timing: Timing, now: number): number[] {
  const started = timing.every === undefined ? timing : { ...timing, startAt: now };
  return [...occurrences(started, { after: now - 1, limit: PREVIEWED })];
}
