import { fileURLToPath } from 'node:url';
import { alias } from '../../vite.config.js';

export const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

/** Leads the package's names to what `npm run build` made of the source. */
export const builtAlias = alias.map(({ find, replacement }) => ({
  find,
  replacement: replacement.replace(path('../../'), path('../../dist/')).replace(/\.ts$/, '.js'),
}));
