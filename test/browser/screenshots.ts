// Fills a server with a day of a small shop's callbacks, and takes the picture in docs/dashboard.png.
// Given a folder, it also saves every page there: light, dark, and at a phone's width.
import { join } from "node:path";
import { launchBrowser, repository, signIn, startBide, startReceiver } from "./harness.js";

const hour = 3600;
const [bide, receiver, browser] = await Promise.all([startBide(), startReceiver(), launchBrowser()]);

async function addEndpoint(name: string, more = {}) {
  return (await bide.call("POST /v1/endpoints", { name, url: `${receiver.url}/${name}`, ...more })).endpoint
    .id;
}

function breakReceiver(name: string, status: number, body: string) {
  receiver.reply = (path) => (path === `/${name}` ? [status, body] : [200]);
}

async function seed() {
  const billing = await addEndpoint("billing", {
    retry: { initialSeconds: 120, maxAttempts: 4 },
    secretHeaders: { Authorization: "Bearer 4f9c2e7a" },
  });
  const mailer = await addEndpoint("mailer", { maxPerSecond: 5000, retry: { initialSeconds: 600 } });
  const crm = await addEndpoint("crm-sync", { retry: { initialSeconds: 300 } });
  const reports = await addEndpoint("reports", { timeoutSeconds: 120 });
  const items: object[] = [];
  for (let slot = 0; slot < 74; slot++) {
    const crowd = Math.round(46 + 30 * Math.sin(slot / 7.6 - 2.2) + 7 * Math.sin(slot * 2.3));
    for (let i = 0; i < crowd; i++) {
      const order = 48_000 + items.length;
      const [endpoint, name, team] =
        i % 5 ? [mailer, "cart-reminder", "growth"] : [billing, "capture-payment", "billing"];
      const delaySeconds = slot * 1800 + (i % 4) * 440;
      items.push({
        endpoint,
        delaySeconds,
        name: `${name}-${order}`,
        labels: { team },
        data: { order, currency: "eur" },
      });
    }
  }
  while (items.length) await bide.call("POST /v1/schedules/batch", { items: items.splice(0, 1000) });
  const recurring = [
    { name: "sync-contacts", endpoint: crm, everySeconds: 900, labels: { team: "sales" } },
    {
      name: "weekday-digest",
      endpoint: mailer,
      cron: "0 9 * * MON-FRI",
      timeZone: "Europe/Berlin",
      labels: { team: "growth" },
    },
    { name: "month-end-invoices", endpoint: billing, cron: "0 18 L * *", labels: { team: "billing" } },
    {
      name: "revenue-report",
      endpoint: reports,
      cron: "5 */4 * * *",
      data: { format: "csv", to: ["finance@example.com"] },
    },
  ];
  let schedule = "";
  for (const body of recurring) schedule = (await bide.call("POST /v1/schedules", body)).schedule.id;
  await bide.call("POST /v1/keys", {
    name: "checkout-service",
    scopes: ["schedules:read", "schedules:write"],
  });
  await bide.advance(16 * hour);
  breakReceiver("billing", 500, '{"error": "could not reach the ledger: connection pool exhausted"}');
  await bide.advance(0.75 * hour);
  receiver.reply = () => [200];
  await bide.advance(6.5 * hour);
  breakReceiver("crm-sync", 401, "Token expired");
  await bide.advance(0.76 * hour);
  await bide.call(`POST /v1/endpoints/${reports}/pause`);
  const failed = (await bide.call("GET /v1/occurrences?state=terminal_failed")).items[0]?.id;
  return {
    overview: "/",
    schedules: "/schedules",
    schedule: `/schedules/${schedule}`,
    "schedule-edit": `/schedules/${schedule}/edit`,
    "schedule-new": "/schedules/new",
    occurrences: "/occurrences?state=succeeded",
    occurrence: `/occurrences/${failed}`,
    failures: "/failures",
    redeliver: "/failures/redeliver",
    endpoints: "/endpoints",
    endpoint: `/endpoints/${billing}`,
    "endpoint-new": "/endpoints/new",
    keys: "/keys",
    "key-new": "/keys/new",
    reference: "/reference",
    "sign-in": "/sign-in",
  };
}

async function open(colorScheme: "light" | "dark", width: number, height: number, deviceScaleFactor = 1) {
  const page = await browser.newPage({
    baseURL: bide.url,
    colorScheme,
    viewport: { width, height },
    deviceScaleFactor,
    timezoneId: "Europe/Berlin",
  });
  await page.goto("/");
  await signIn(page, bide.token);
  return page;
}

try {
  const pages = await seed();
  const cover = await open("light", 1360, 950, 1.5);
  await cover.locator(".chart").first().waitFor();
  await cover.locator("#latest a").first().waitFor();
  await cover.screenshot({ path: join(repository, "docs/dashboard.png") });
  const folder = process.argv[2];
  if (folder) {
    const looks = {
      light: await open("light", 1360, 860),
      dark: await open("dark", 1360, 860),
      phone: await open("light", 390, 860),
    };
    for (const [look, page] of Object.entries(looks)) {
      for (const [name, path] of Object.entries(pages)) {
        await page.goto(path, { waitUntil: "networkidle" });
        await page.screenshot({ path: join(folder, `${look}-${name}.png`) });
      }
    }
  }
} finally {
  await Promise.all([browser.close(), bide.stop(), receiver.stop()]);
}
