import type { Schedule } from 'misfire';
import { html, setText, svg } from '../elements.js';
import { titleOf } from '../instructions.js';
import { type Axis, drawAxis, drawBackdrop } from './axis.js';
import { legend, type MarkKind } from './marks.js';
import { scaleOf } from './scale.js';
import { sentenceOf, tallyOf } from './sentence.js';
import { type Recording, type Story, storyOf } from './story.js';
import { drawTrack } from './track.js';

/** Fills the place under a lane's name. It is called again whenever the schedule may have changed. */
export type Controls = (place: HTMLElement, schedule: Schedule) => void;

interface Lane {
  story: Story;
  row: HTMLElement;
  title: HTMLElement;
  code: HTMLElement;
  controls: HTMLElement;
  sentence: HTMLElement;
  tally: HTMLElement;
  backdrop: SVGElement;
  marks: SVGElement;
}

export const prefersStillness = matchMedia('(prefers-reduced-motion: reduce)');

/** One lane per schedule. The picture is hidden from screen readers: each lane's sentence says the same. */
export class Timeline {
  readonly #ruler = svg('svg', { class: 'ruler', 'aria-hidden': 'true' });
  readonly #list = html('ul', { class: 'lanes' });
  readonly #lanes = new Map<string, Lane>();
  readonly #controls: Controls | undefined;
  #axis: Axis | undefined;
  #width = 0;
  #showsTabs = false;

  constructor(container: HTMLElement, kinds: readonly MarkKind[], controls?: Controls) {
    this.#controls = controls;
    const head = html('div', { class: 'ruler-box' }, this.#ruler);
    const heading = html('p', { class: 'lanes-heading', 'aria-hidden': 'true' }, 'What to do with missed runs');
    container.append(html('div', { class: 'timeline-head' }, heading, legend(kinds), head), this.#list);
    new ResizeObserver(() => {
      this.#width = head.clientWidth;
      if (this.#axis) this.draw(this.#axis);
    }).observe(head);
  }

  show(recording: Recording, axis: Axis): void {
    const ids = new Set(recording.schedules.map(({ id }) => id));
    for (const [id, { row }] of this.#lanes) if (!ids.has(id) && this.#lanes.delete(id)) row.remove();

    recording.schedules.forEach((schedule, index) => {
      const story = storyOf(schedule, recording);
      const lane = this.#lanes.get(schedule.id) ?? createLane(story);
      this.#lanes.set(schedule.id, Object.assign(lane, { story }));
      // Moving a row would take the focus from its buttons, so one that is in place stays.
      const occupant = this.#list.children[index] ?? null;
      if (occupant !== lane.row) this.#list.insertBefore(lane.row, occupant);

      const { title, code } = captionOf(schedule);
      lane.row.dataset.state = schedule.state;
      setText(lane.title, title);
      setText(lane.code, code);
      setText(lane.sentence, sentenceOf(story, recording.gaps.at(-1), axis.time));
      setText(lane.tally, axis.now === undefined ? tallyOf(story, axis.time) : STATE_WORDS[schedule.state]);
      this.#controls?.(lane.controls, schedule);
    });
    this.#showsTabs = new Set(recording.attempts.slice(-100).flatMap(({ tab }) => tab ?? [])).size > 1;
    this.draw(axis);
  }

  draw(axis: Axis): void {
    this.#axis = axis;
    if (this.#width === 0) return;
    const scale = scaleOf(axis.stretches, this.#width);
    this.#ruler.replaceChildren(...drawAxis(scale, axis));
    for (const { story, backdrop, marks } of this.#lanes.values()) {
      backdrop.replaceChildren(...drawBackdrop(scale, axis));
      marks.replaceChildren(...drawTrack(story, scale, axis.now, this.#showsTabs));
    }
  }

  /** Uncovers the marks in the order of time. */
  play(): void {
    if (prefersStillness.matches) return;
    const clipPath = ['inset(0 100% 0 0) view-box', 'inset(0 0 0 0) view-box'];
    for (const { marks } of this.#lanes.values()) marks.animate({ clipPath }, { duration: 1400, easing: 'ease-in' });
  }
}

const STATE_WORDS = { active: '', paused: 'Paused.', finished: 'Finished.', failed: 'Failed.' };

/** A lane named after its instruction is about that instruction. Any other is about its timing. */
function captionOf({ id, every, cron, misfire, expireAfter }: Schedule): { title: string; code: string } {
  const expiry = expireAfter === undefined ? '' : ` · expireAfter ${expireAfter}`;
  const title = titleOf(id);
  if (title) return { title, code: id + expiry };
  const timing = cron ?? (every === undefined ? 'once' : `every ${every}`);
  return { title: id, code: `${timing} · ${misfire ?? 'default'}${expiry}` };
}

function createLane(story: Story): Lane {
  const title = html('h3');
  const code = html('code');
  const controls = html('div', { class: 'lane-controls' });
  const sentence = html('span', { class: 'sentence' });
  const tally = html('span', { class: 'tally' });
  const backdrop = svg('g');
  const marks = svg('g');
  const row = html(
    'li',
    { class: 'lane', 'data-id': story.schedule.id },
    html('div', { class: 'lane-name' }, title, code),
    html('div', { class: 'track' }, svg('svg', { 'aria-hidden': 'true' }, backdrop, marks)),
    html('div', { class: 'lane-outcome' }, html('p', {}, sentence, ' ', tally), controls),
  );
  return { story, row, title, code, controls, sentence, tally, backdrop, marks };
}
