/** The call that declares a spec, as it would be written by hand. */
export function snippetOf(spec: object): string {
  const lines = Object.entries(spec).map(([field, value]) => `  ${field}: ${literal(value)},`);
  return ['await scheduler.schedule({', ...lines, '});'].join('\n');
}

function literal(value: unknown): string {
  const json = JSON.stringify(value);
  // Text with a quote in it keeps JSON's quoting, which is already right.
  return typeof value === 'string' && !/['"]/.test(value) ? `'${json.slice(1, -1)}'` : json;
}
