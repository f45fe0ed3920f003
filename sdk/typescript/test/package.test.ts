import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { startBide } from "./support/bide.js";
import { defer, eventually, freePort, kill, repository, scratch } from "./support/harness.js";

const run = promisify(execFile);
const sdk = join(repository, "sdk/typescript");

test("the Express example, on the packed tarball outside the checkout, schedules and receives a callback", async (t) => {
  const cwd = scratch();
  writeFileSync(join(cwd, "package.json"), '{"type":"module"}');
  const packed = await run("npm", ["pack", "--ignore-scripts", "--json", "--pack-destination", cwd], {
    cwd: sdk,
  });
  await run("npm", ["install", "--offline", "--no-audit", JSON.parse(packed.stdout)[0].filename], { cwd });

  const modules = join(cwd, "node_modules");
  assert.deepEqual(
    readdirSync(modules).filter((name) => !name.startsWith(".")),
    ["@bide"],
  );
  await run(process.execPath, ["-e", 'import("@bide/api-client")'], { cwd });

  // Linking the example's own dependencies spares the network and a second build of SQLite.
  for (const name of ["express", "better-sqlite3", "tsx"])
    symlinkSync(join(sdk, "node_modules", name), join(modules, name));
  copyFileSync(join(repository, "examples/express/app.ts"), join(cwd, "app.ts"));

  const { client, baseUrl, apiKey } = await startBide(t, "serve");
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const { endpoint, signingSecret } = await client.endpoints.create({ url: `${origin}/bide` });
  const app = spawn(process.execPath, ["--import=tsx", "app.ts"], {
    cwd,
    stdio: ["ignore", "ignore", "inherit"],
    env: {
      PORT: String(port),
      TRIAL_SECONDS: "3600",
      BIDE_API_URL: baseUrl,
      BIDE_API_KEY: apiKey,
      BIDE_ENDPOINT: endpoint.id,
      BIDE_SIGNING_SECRET: signingSecret,
    },
  });
  defer(t, () => kill(app));
  const ended = async () => (await (await fetch(`${origin}/ended-trials`)).json()) as string[];
  await eventually("the app answers", () => ended().catch(() => false));

  const start = async () => (await fetch(`${origin}/trials/zoë@example.com`, { method: "POST" })).status;
  assert.deepEqual([await start(), await start()], [201, 409]);
  for await (const schedule of client.schedules.all()) await client.schedules.run(schedule.id);
  await eventually("the trial has ended", async () => (await ended()).length > 0);
  assert.deepEqual(await ended(), ["zoë@example.com"]);

  app.kill("SIGTERM");
  assert.deepEqual(await once(app, "exit"), [0, null]);
});
