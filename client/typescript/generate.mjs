// Writes src/schema.ts from the OpenAPI schema of this checkout, or of the server whose address is given.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import openapiTS, { astToString } from "openapi-typescript";

const PRINT_SCHEMA = `
import json
from console.api.root import api
print(json.dumps(api.get_openapi_schema()))`;

function schemaOfCheckout() {
  const home = mkdtempSync(join(tmpdir(), "holdfast-"));
  try {
    const options = { cwd: new URL("../..", import.meta.url), env: { ...process.env, HOLDFAST_HOME: home } };
    const command = ["manage.py", "shell", "--verbosity", "0", "--command", PRINT_SCHEMA];
    return JSON.parse(execFileSync(".venv/bin/python", command, options));
  } finally {
    rmSync(home, { recursive: true });
  }
}

const url = process.argv[2];
const schema = url ? await (await fetch(`${url}/api/v1/openapi.json`)).json() : schemaOfCheckout();
schema.paths = Object.fromEntries(
  Object.entries(schema.paths).map(([path, methods]) => [path.replace("/api/v1/", ""), methods]),
);
// A field with a default need not be sent, and an object with no listed field may hold any.
const types = astToString(await openapiTS(schema, { defaultNonNullable: false, emptyObjectsUnknown: true }));
writeFileSync(new URL("src/schema.ts", import.meta.url), `// Written by \`npm run generate\`. Do not edit.\n\n${types}`);
