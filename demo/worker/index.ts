// An example Worker: reminders and a monthly bill, with one Durable Object for each tenant.
import type { Tenant } from './tenant.js';

export { Tenant } from './tenant.js';

interface Env {
  TENANTS: DurableObjectNamespace<Tenant>;
}

export default {
  async fetch(request, env) {
    // A real app takes the tenant from a signed-in session. Here anyone may name any.
    const tenant = /^\/tenants\/([^/]*)/.exec(new URL(request.url).pathname)?.[1];
    if (tenant === undefined) return Response.json({ error: 'Paths begin with /tenants/<name>.' }, { status: 404 });
    if (!/^[\w-]{1,64}$/.test(tenant))
      return Response.json({ error: "A tenant's name is 1 to 64 letters, digits, - or _." }, { status: 400 });
    return env.TENANTS.getByName(tenant).fetch(request);
  },
} satisfies ExportedHandler<Env>;
