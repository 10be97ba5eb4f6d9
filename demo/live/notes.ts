const PREFIX = 'misfire-demo-note:';

// The page's own small memory, shared by its tabs. It is a nicety, so storage that is blocked or full is no error.

export function readNote(key: string): string | null {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

export function writeNote(key: string, value: string): void {
  try {
    localStorage.setItem(PREFIX + key, value);
  } catch {}
}

/** Calls back when another tab writes a note whose key begins so. */
export function onNote(keyStart: string, listener: () => void): void {
  window.addEventListener('storage', ({ key }) => key?.startsWith(PREFIX + keyStart) && listener());
}
