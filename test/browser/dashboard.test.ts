import assert from "node:assert/strict";
import { after, type TestContext, test } from "node:test";
import axe from "axe-core";
import type { BrowserContextOptions, Page } from "playwright-core";
import { launchBrowser, signIn, startBide, startReceiver } from "./harness.js";

const browser = await launchBrowser();
after(() => browser.close());

/** Gives a test a server, a receiver and a page of its own. A script's error or a breach of the content policy fails it. */
async function setUp(t: TestContext, options: BrowserContextOptions = {}) {
  const [bide, receiver] = await Promise.all([startBide(), startReceiver()]);
  const page = await browser.newPage({ baseURL: bide.url, timezoneId: "Asia/Tokyo", ...options });
  page.setDefaultTimeout(15_000);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => message.text().includes("Content Security Policy") && faults.push(message.text()),
  );
  t.after(async () => {
    await page.close();
    await Promise.all([bide.stop(), receiver.stop()]);
    assert.deepEqual(faults, []);
  });
  async function open(path: string) {
    await page.goto(path);
    await signIn(page, bide.token);
  }
  /** Schedules a callback that the receiver refuses for good. */
  async function fail(body = {}, answer = "No.") {
    receiver.reply = () => [410, answer];
    const created = await bide.call("POST /v1/schedules", { delaySeconds: 0, url: receiver.url, ...body });
    await bide.advance(0);
    receiver.reply = () => [200];
    return created;
  }
  return { bide, receiver, page, open, fail };
}

/** Presses a button, and waits for the scripts of any page that it leads to. */
async function press(page: Page, name: string) {
  await page.getByRole("button", { name, exact: true }).click();
  await page.waitForLoadState();
}

const see = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

test("a key signs in, and the session ends with the key", async (t) => {
  const { bide, page } = await setUp(t);
  const { key, token } = await bide.call("POST /v1/keys", { name: "reader", scopes: ["schedules:read"] });
  await page.goto("/failures");
  await page.getByLabel("API key").fill("bide_mistyped");
  await press(page, "Sign in");
  assert.match(await page.getByRole("alert").innerText(), /not known/);

  await signIn(page, token);
  assert.equal(await page.locator("h1").innerText(), "Failures");
  assert.equal(await page.evaluate("document.cookie"), "bide_zone=Asia/Tokyo");

  await bide.call(`DELETE /v1/keys/${key.id}`);
  await page.getByRole("link", { name: "Schedules" }).click();
  await see(page, "Sign in to Bide");
});

test("a cron schedule is previewed as it is typed, and its data arrives as written", async (t) => {
  const { bide, receiver, page, open } = await setUp(t);
  await open("/schedules/new");
  await page.getByRole("radio", { name: "Cron" }).check();
  await page.getByLabel("Cron expression").fill("*/90 * * * *");
  await page.locator("#preview").getByText("Cron expression”: ").waitFor();
  await page.getByLabel("Cron expression").fill("0 9 * * MON-FRI");
  await see(page, "At 09:00 on Monday to Friday, Asia/Tokyo");
  const runs = await page.locator("#preview time").all();
  assert.equal(runs.length, 5);
  for (const run of runs) {
    assert.match(await run.innerText(), /09:00:00$/);
    assert.match((await run.getAttribute("title")) ?? "", /T00:00:00\.000Z/);
  }

  await page.getByLabel("URL", { exact: true }).fill(receiver.url);
  await page.getByLabel("Data").fill('{"z": 9223372036854775807,\n "a": 1.50,}');
  await press(page, "Create");
  assert.match(await page.getByRole("alert").innerText(), /not valid JSON on line 2/);
  await page.getByLabel("Data").fill('{"z": 9223372036854775807,\n "a": 1.50}');
  await press(page, "Create");
  await see(page, "Schedule created.");

  await press(page, "Run now");
  await see(page, "A run is on its way.");
  await bide.advance(0);
  assert.match(receiver.bodies[0] ?? "", /"data":\{"z":9223372036854775807,"a":1\.50\}/);

  await press(page, "Cancel schedule");
  await page.getByRole("dialog").getByRole("button", { name: "Go back" }).click();
  assert.equal((await bide.call("GET /v1/schedules?status=active")).items.length, 1);
  await press(page, "Cancel schedule");
  await page.getByRole("dialog").getByRole("button", { name: "Cancel schedule" }).click();
  await see(page, "Schedule cancelled.");
});

test("an edit that lost a race shows the conflict, and then keeps both changes", async (t) => {
  const { bide, receiver, page, open } = await setUp(t);
  const at = `${new Date().getUTCFullYear() + 1}-06-01T09:00:00.250Z`;
  const { schedule } = await bide.call("POST /v1/schedules", { at, url: receiver.url, name: "first" });
  const path = `/schedules/${schedule.id}`;
  await open(`${path}/edit`);
  await page.getByLabel("Name").fill("mine");
  await bide.call(`PATCH /v1${path}`, { name: "theirs", data: { kept: true } });
  await press(page, "Save changes");

  assert.match(await page.getByRole("alert").innerText(), /Someone changed this/);
  assert.match(await page.getByRole("row", { name: /^Name/ }).innerText(), /theirs\s+mine/);
  assert.equal((await bide.call(`GET /v1${path}`)).schedule.name, "theirs");

  await press(page, "Save changes");
  await see(page, "Changes saved.");
  const { name, data, recurrence } = (await bide.call(`GET /v1${path}`)).schedule;
  assert.deepEqual(
    { name, data, recurrence },
    { name: "mine", data: { kept: true }, recurrence: { kind: "at", at } },
  );
});

test("a failed occurrence says why, and its page follows a redelivery live", async (t) => {
  const { bide, receiver, page, open, fail } = await setUp(t);
  const { occurrence } = await fail({}, "No such order.");
  await open(`/occurrences/${occurrence.id}`);
  assert.match(
    await page.locator("#why").innerText(),
    /^Attempt 1 was not confirmed \(the receiver answered 410\), and Bide gave up/,
  );
  await see(page, "No such order.");

  await bide.call(`POST /v1/endpoints/${occurrence.endpoint}/pause`);
  await press(page, "Redeliver");
  await see(page, "but its endpoint is paused");
  await bide.call(`POST /v1/endpoints/${occurrence.endpoint}/resume`);
  await see(page, "It has arrived");
  assert.deepEqual(
    receiver.bodies.map((body) => JSON.parse(body).redelivery),
    [0, 1],
  );
});

test("a bulk redelivery is previewed, and sends only what the filter matches", async (t) => {
  const { bide, receiver, page, open, fail } = await setUp(t);
  const items = Array.from({ length: 60 }, () => ({ delaySeconds: 1, url: `${receiver.url}/chosen` }));
  await bide.call("POST /v1/schedules/batch", { items });
  receiver.reply = () => [410];
  await bide.advance(1);
  const other = await fail();

  await open("/failures");
  await page.getByLabel("Endpoint").selectOption({ label: `${receiver.url.replace("http://", "")}/chosen` });
  await press(page, "Filter");
  await page.waitForURL(/endpoint=ep_/);
  await page.getByRole("link", { name: "Redeliver all that match" }).click();
  await see(page, "Found 60 callbacks");
  assert.equal(receiver.bodies.length, 61);

  await press(page, "Redeliver 60 callbacks");
  await see(page, "Done. Queued 60 callbacks");
  assert.equal(await page.getByRole("progressbar").getAttribute("value"), "60");
  await bide.advance(0);
  assert.equal(receiver.bodies.length, 121);
  const failed = await bide.call("GET /v1/occurrences?state=terminal_failed");
  assert.deepEqual(
    failed.items.map(({ id }) => id),
    [other.occurrence.id],
  );
});

test("markup in names, labels, data and response bodies shows as text", async (t) => {
  const { bide, receiver, page, open, fail } = await setUp(t);
  const markup = (where: string) => `</textarea>"><mark>${where}</mark>`;
  const { endpoint } = await bide.call("POST /v1/endpoints", { url: receiver.url, name: markup("endpoint") });
  const fields = {
    name: markup("name"),
    labels: { note: markup("label") },
    data: "</textarea><mark>data</mark>",
  };
  const { occurrence } = await fail(fields, markup("response"));
  const { schedule } = await bide.call("POST /v1/schedules", {
    ...fields,
    endpoint: endpoint.id,
    everySeconds: 3600,
  });
  await open("/");
  for (const [path, texts] of Object.entries({
    "/": [fields.name],
    "/schedules": [fields.name, fields.labels.note, markup("endpoint")],
    [`/schedules/${schedule.id}`]: [fields.name, fields.labels.note, fields.data],
    [`/occurrences/${occurrence.id}`]: [markup("response")],
    "/failures": [fields.name],
    [`/schedules/${schedule.id}/edit`]: [fields.labels.note, fields.data],
  })) {
    await page.goto(path);
    for (const text of texts)
      await page.getByRole("main").getByText(text).first().waitFor({ state: "attached" });
    assert.equal(await page.locator("mark").count(), 0, path);
  }
  assert.equal(await page.getByLabel("Name").inputValue(), fields.name);
});

test("the keyboard reaches search and the sections, and a reload issues no second key", async (t) => {
  const { bide, page, open, fail } = await setUp(t);
  const { occurrence } = await fail();
  await open("/schedules");
  await page.keyboard.type(`/${occurrence.id}\n`);
  await page.waitForURL(`/occurrences/${occurrence.id}`);
  await page.keyboard.type("gk");
  await page.getByRole("link", { name: "Create a key" }).click();
  await page.getByLabel("Name").fill("deploys");
  await page.getByLabel("schedules:write").check();
  await press(page, "Create");
  assert.match(await page.locator("pre").innerText(), /^bide_\w+$/);
  await page.waitForURL("/keys");
  await page.reload();
  assert.equal((await bide.call("GET /v1/keys")).items.length, 2);
});

for (const [look, options] of Object.entries<BrowserContextOptions>({
  "in light": { colorScheme: "light" },
  "in dark at a phone's width": { colorScheme: "dark", viewport: { width: 375, height: 800 } },
})) {
  test(`axe finds nothing serious and nothing overflows, ${look}`, async (t) => {
    const { bide, receiver, page, fail } = await setUp(t, options);
    async function audit() {
      await page
        .getByText(/^(Loading|Counting)/)
        .last()
        .waitFor({ state: "detached" });
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      assert.deepEqual(
        serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
        [],
        page.url(),
      );
      assert.ok(
        await page.evaluate("document.documentElement.scrollWidth <= innerWidth"),
        `${page.url()} overflows`,
      );
    }
    await page.goto("/");
    await audit();
    await signIn(page, bide.token);
    await audit();
    const { occurrence } = await fail();
    const { schedule } = await bide.call("POST /v1/schedules", {
      cron: "@daily",
      url: receiver.url,
      labels: { a: "b" },
    });
    for (const path of [
      ...[
        "/",
        "/schedules",
        `/schedules/${schedule.id}`,
        `/schedules/${schedule.id}/edit`,
        `/occurrences/${occurrence.id}`,
      ],
      ...[
        "/failures",
        "/failures/redeliver",
        "/endpoints",
        `/endpoints/${occurrence.endpoint}`,
        "/keys",
        "/keys/new",
        "/reference/stats",
      ],
    ]) {
      await page.goto(path);
      for (const folded of await page.locator("main > details > summary, .group > summary").all())
        await folded.press("Enter");
      await audit();
    }
  });
}
