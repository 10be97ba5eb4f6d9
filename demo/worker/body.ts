/** Its message is for the caller. */
export class BadRequest extends Error {}

/** The request's JSON object, which may have these fields and no others. */
export async function readBody(request: Request, fields: string[]): Promise<Record<string, unknown>> {
  const body: unknown = await request.json().catch(() => undefined);
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    throw new BadRequest('The body is not a JSON object.');
  const unknown = Object.keys(body).find((field) => !fields.includes(field));
  if (unknown !== undefined) throw new BadRequest(`${unknown}: is not a field. Give ${fields.join(', ')}.`);
  return body as Record<string, unknown>;
}
