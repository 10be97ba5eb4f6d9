import type { Row } from './store.js';

// For stores that keep JSON text. What is damaged is handed on in a form that the core can set aside.

/** The value, or the text itself if it is not JSON. */
export function parseStored(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function asRow(id: string, value: unknown): Row {
  return (value as Row | null)?.id === id
    ? (value as Row)
    : ({ id, group: null, lane: null, place: 0, turn: 0, value } as Row);
}
