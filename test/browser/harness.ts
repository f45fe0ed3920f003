import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { chromium, type Page } from "playwright-core";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), "bide-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

function binary(): string {
  if (!process.env.BIDE_BIN) {
    process.env.BIDE_BIN = join(scratch, "bide");
    execFileSync("go", ["build", "-o", process.env.BIDE_BIN, "./cmd/bide"], {
      cwd: repository,
      stdio: "inherit",
    });
  }
  return process.env.BIDE_BIN;
}

export function launchBrowser() {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error("These tests need chromium on PATH.");
  return chromium.launch({ executablePath });
}

/** The members of the API's answers that the tests look at. */
export interface Answer {
  schedule: { id: string; name: string | null; data: unknown; recurrence: Record<string, unknown> };
  occurrence: { id: string; endpoint: string };
  endpoint: { id: string };
  key: { id: string };
  token: string;
  items: { id: string }[];
}

export type Bide = Awaited<ReturnType<typeof startBide>>;

/** Runs `bide dev` on a store of its own. */
export async function startBide() {
  const token = `bide_${randomBytes(20).toString("hex")}`;
  const server = spawn(
    binary(),
    ["dev", "--data", mkdtempSync(join(scratch, "data-")), "--listen", "127.0.0.1:0"],
    {
      env: { BIDE_BOOTSTRAP_KEY: token },
      stdio: ["ignore", "pipe", "pipe"],
    },
  );
  const log = text(server.stderr);
  let url: string | undefined;
  for await (const line of createInterface(server.stdout)) {
    url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
    if (url) break;
  }
  if (!url) throw new Error(`bide dev did not start: ${await log}`);
  server.stdout.resume();

  /** Makes a request such as "POST /v1/schedules", which must succeed. A string goes as it is. */
  async function call(route: string, body?: object | string): Promise<Answer> {
    const [method, path] = route.split(" ");
    const response = await fetch(`${url}${path}`, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
    return (await response.json()) as Answer;
  }

  return {
    url,
    token,
    call,
    /** Moves the clock, and resolves when every attempt on the way has had its outcome. */
    advance: (advanceSeconds: number) => call("POST /v1/dev/clock", { advanceSeconds }),
    stop: () => Promise.all([once(server, "exit"), server.kill("SIGKILL")]),
  };
}

type Reply = [status: number, body?: string];

/** Runs a receiver that records what it gets, and answers as `reply` says. */
export async function startReceiver() {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    receiver.bodies.push(body);
    const [status, answer] = receiver.reply(request.url ?? "", body);
    response.writeHead(status).end(answer);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    bodies: [] as string[],
    reply: (_path: string, _body: string): Reply => [200],
    stop: () => server.close().closeAllConnections(),
  };
  return receiver;
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

/** Signs in on the page that the browser has been sent to. */
export async function signIn(page: Page, token: string) {
  await page.waitForLoadState();
  await page.getByLabel("API key").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  await page.waitForLoadState();
}
