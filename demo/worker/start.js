// `npm run start:worker`: the example in local workerd, with no account. It is JavaScript so that Node 20 can run it.
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const { PORT = '8787', STATE = path('../../.cache/example-worker') } = process.env;

const { module } = await runnerImport(path('../../test/support/workerd-example.ts'));
const workerd = await module
  .startExample({ port: Number(PORT), directory: STATE, onLine: console.log })
  .catch((error) => {
    console.error(`${error.message}\nIf port ${PORT} is taken, set PORT to another.`);
    process.exit(1);
  });
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void workerd.close());

const tenant = `${workerd.url}/tenants/acme`;
const since = `${new Date().getUTCFullYear() - 1}-10-31`;
console.log(`The example Worker is at ${workerd.url}, and keeps its data in ${STATE}. Try:

  # A reminder in five seconds
  curl ${tenant}/reminders -d '{"text":"Stretch","after":"5s"}'

  # A subscription that began last year: each month since then gets its invoice
  curl ${tenant}/subscription -X PUT -d '{"cents":900,"since":"${since}"}'

  # The tenant's schedules, reminders and invoices
  curl ${tenant}

Set a reminder, press Ctrl-C, and start again after its time: it comes with no request.
`);
