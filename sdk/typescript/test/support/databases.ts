import { execFile, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, type TestContext, test } from "node:test";
import { promisify } from "node:util";
import pg from "pg";
import { type Connection, connect } from "./connection.js";
import { defer, eventually, kill, scratch, skipUnless } from "./harness.js";

const debian = "/usr/lib/postgresql";
const bin = [
  ...(process.env.PATH ?? "").split(delimiter),
  ...(existsSync(debian) ? readdirSync(debian).map((version) => join(debian, version, "bin")) : []),
].find((dir) => existsSync(join(dir, "initdb")));

let cluster: ReturnType<typeof startPostgres> | undefined;
after(async () => (await cluster)?.stop());

async function startPostgres(programs: string) {
  const dir = mkdtempSync(join(tmpdir(), "bide-ts-pg-"));
  // PostgreSQL refuses to run as root.
  const id = (flag: string) => Number(spawnSync("id", [flag, "nobody"]).stdout);
  const user = process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  if (user) chownSync(dir, user.uid, user.gid);
  const options = { ...user, cwd: dir };
  await promisify(execFile)(
    join(programs, "initdb"),
    ["-D", dir, "-U", "bide", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
    options,
  );
  const server = spawn(join(programs, "postgres"), ["-D", dir, "-k", dir, "-h", "", "-p", "5432", "-F"], {
    ...options,
    stdio: "ignore",
  });
  const url = `postgres://bide@localhost:5432/postgres?host=${dir}`;
  const admin = new pg.Pool({ connectionString: url, max: 1 });
  await eventually("PostgreSQL answers", () => admin.query("SELECT 1").catch(() => false));
  return {
    async newSchema() {
      const name = `s${randomUUID().replaceAll("-", "")}`;
      await admin.query(`CREATE SCHEMA ${name}`);
      return `${url}&application_name=${name}&options=-csearch_path%3D${name}`;
    },
    async stop() {
      await admin.end();
      await kill(server, "SIGTERM");
      rmSync(dir, { recursive: true });
    },
  };
}

export const skipPostgres = skipUnless(bin, "PostgreSQL");

/** Opens another connection to a database, until the test ends. */
export function reconnect(t: TestContext, address: string): Connection {
  const db = connect(address);
  defer(t, db.close);
  return db;
}

/** An empty database with an `effects` table, for handlers to leave their mark in. */
export async function newDatabase(t: TestContext, engine: "SQLite" | "PostgreSQL"): Promise<Connection> {
  if (engine === "PostgreSQL") cluster ??= startPostgres(bin ?? "");
  const schema = engine === "PostgreSQL" && (await (await cluster)?.newSchema());
  const db = reconnect(t, schema || join(scratch(), "app.db"));
  await db.sql("CREATE TABLE effects (run_key TEXT)");
  return db;
}

/** Runs a test on each database. */
export function testOnBoth(name: string, body: (t: TestContext, db: Connection) => Promise<void>) {
  test(`SQLite: ${name}`, async (t) => body(t, await newDatabase(t, "SQLite")));
  test(`PostgreSQL: ${name}`, { skip: skipPostgres }, async (t) =>
    body(t, await newDatabase(t, "PostgreSQL")),
  );
}
