// Builds the server once for all the test files, and runs them.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { bideBinary } from "./support/bide.js";

const files = readdirSync("test").filter((name) => name.endsWith(".test.ts"));
const { status } = spawnSync(
  process.execPath,
  [
    "--import=tsx",
    "--test",
    "--test-concurrency=3",
    "--test-timeout=180000",
    "--test-reporter=spec",
    ...files.map((name) => `test/${name}`),
  ],
  { stdio: "inherit", env: { ...process.env, BIDE_BIN: bideBinary() } },
);
process.exitCode = status ?? 1;
