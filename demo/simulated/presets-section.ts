import { byId, html, setText } from '../elements.js';
import { Timeline } from '../timeline/timeline.js';
import { PRESETS, type Preset } from './presets.js';
import { simulate } from './simulate.js';

export function mountPresets(): Promise<void> {
  const figure = byId('preset-timeline', HTMLElement);
  const timeline = new Timeline(figure, ['on-time', 'catch-up', 'missed', 'dropped']);
  let chosen: Preset | undefined;

  async function choose(preset: Preset): Promise<void> {
    chosen = preset;
    figure.ariaBusy = 'true';
    const { recording, axis } = await simulate(preset.scenario);
    if (chosen !== preset) return;
    setText(byId('premise', HTMLElement), preset.premise);
    timeline.show(recording, axis);
    timeline.play();
    figure.ariaBusy = 'false';
  }

  for (const [value, preset] of Object.entries(PRESETS)) {
    const radio = html('input', { type: 'radio', name: 'preset', value });
    radio.checked = preset === PRESETS.eight;
    radio.addEventListener('change', () => void choose(preset));
    byId('presets', HTMLElement).append(html('label', {}, radio, preset.label));
  }
  return choose(PRESETS.eight);
}
