// Writes src/generated from openapi.json. With --check, fails if that would change anything.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const HEADER = "// Code generated from openapi.json by `npm run generate`. DO NOT EDIT.\n\n";
const source = readFileSync(new URL("../../../openapi.json", import.meta.url), "utf8");
const paths: Record<string, Record<string, { operationId: string }>> = JSON.parse(source).paths;

const routes = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(
    ([method, { operationId }]) => `  "${operationId}": ["${method.toUpperCase()}", "${path}"],\n`,
  ),
);
const files = {
  "schema.ts": astToString(await openapiTS(source, { defaultNonNullable: false })),
  "routes.ts": `export const routes = {\n${routes.sort().join("")}} as const;\n`,
};

const dir = new URL("../src/generated/", import.meta.url);
mkdirSync(dir, { recursive: true });
for (const [name, text] of Object.entries(files)) {
  const file = new URL(name, dir);
  if (!process.argv.includes("--check")) writeFileSync(file, HEADER + text);
  else if (readFileSync(file, "utf8") !== HEADER + text) {
    throw new Error(`src/generated/${name} does not match openapi.json. Run npm run generate.`);
  }
}
