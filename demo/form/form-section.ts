import { byId, html, setText } from '../elements.js';
import { INSTRUCTIONS, titleOf } from '../instructions.js';
import type { CurrentScheduler } from '../live/live-section.js';
import { type Problem, problemOf, specOf, TIMINGS, type TimingName, validate } from './draft.js';
import { showPreview } from './preview.js';
import { snippetOf } from './snippet.js';

const form = byId('own-form', HTMLFormElement);
const status = byId('own-status', HTMLElement);
const snippet = byId('snippet', HTMLElement);

/** Shows a problem at its field, or below the form if it has none. Returns the field. */
function showProblem(problem: Problem | undefined): HTMLElement | undefined {
  let culprit: HTMLElement | undefined;
  for (const control of form.querySelectorAll<HTMLInputElement | HTMLSelectElement>('[aria-describedby]')) {
    const message = control.name === problem?.control ? problem.message : '';
    if (message) culprit = control;
    control.ariaInvalid = String(message !== '');
    setText(byId(`${control.name}-error`, HTMLElement), message);
  }
  setText(byId('form-error', HTMLElement), culprit ? '' : (problem?.message ?? ''));
  return culprit;
}

let latestCheck = 0;

async function check(): Promise<void> {
  const turn = ++latestCheck;
  const spec = specOf(new FormData(form));
  setText(snippet, snippetOf(spec));
  try {
    await validate(spec);
    if (turn !== latestCheck) return;
    showPreview(spec);
    showProblem(undefined);
  } catch (error) {
    if (turn !== latestCheck) return;
    showPreview(undefined);
    showProblem(problemOf(error));
  }
}

async function add(current: CurrentScheduler): Promise<void> {
  const spec = specOf(new FormData(form));
  latestCheck++;
  try {
    if (await current().get(spec.id)) {
      showProblem({ control: 'id', message: 'A lane has this name already. Choose another.' })?.focus();
      return;
    }
    await current().schedule(spec);
    showProblem(undefined);
    status.replaceChildren(`Added “${spec.id}”. `, html('a', { href: '#live' }, 'See its lane'));
  } catch (error) {
    showProblem(problemOf(error))?.focus();
  }
}

async function copy(): Promise<void> {
  const result = byId('copy-status', HTMLElement);
  try {
    await navigator.clipboard.writeText(snippet.textContent);
    setText(result, 'Copied.');
  } catch {
    // The clipboard needs a secure context and the browser's consent.
    getSelection()?.selectAllChildren(snippet);
    setText(result, 'Selected: copy it from here.');
  }
}

export function mountForm(current: CurrentScheduler): Promise<void> {
  const timing = byId('timing', HTMLSelectElement);
  const misfire = byId('misfire', HTMLSelectElement);
  misfire.append(...INSTRUCTIONS.map(({ name }) => new Option(name)), new Option('smart'));
  misfire.value = 'run-once';
  const explain = (): void =>
    setText(byId('misfire-hint', HTMLElement), `${titleOf(misfire.value) ?? 'Chosen to suit the timing'}.`);
  misfire.addEventListener('input', explain);
  explain();

  // This hears of a new timing before the form does, so the check sees the example that goes with it.
  timing.addEventListener('input', () => {
    const { example, hint } = TIMINGS[timing.value as TimingName];
    byId('when', HTMLInputElement).value = example || `${new Date().getFullYear() + 1}-01-01T09:00`;
    setText(byId('when-hint', HTMLElement), hint);
  });
  form.addEventListener('input', () => {
    status.replaceChildren();
    setText(byId('copy-status', HTMLElement), '');
    void check();
  });
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    void add(current);
  });
  byId('copy', HTMLButtonElement).addEventListener('click', () => void copy());
  return check();
}
