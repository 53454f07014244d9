// Where the server is: the options, else the environment, else the files in HOLDFAST_HOME.

import { NotConfigured } from "./errors.js";

interface Process {
  env: Record<string, string | undefined>;
  once?(event: string, listener: () => void): void;
  getBuiltinModule?(name: "node:fs"): { readFileSync(path: string, encoding: "utf8"): string };
}

/** Absent in some runtimes. Nothing of Node's is imported, so that the client can be bundled for those. */
export const process = (globalThis as { process?: Process }).process;

export interface Location {
  url: string;
  token: string;
}

export function locate(given: Partial<Location>): Location {
  const url = (given.url || setting("url")).trim().replace(/\/+$/, "");
  const token = (given.token || setting("token")).trim();
  if (!/^[ -~]*$/.test(token)) {
    throw new NotConfigured("The token holds characters that no Holdfast token has.");
  }
  if (url.includes("@")) {
    throw new NotConfigured("The server's address must not hold a user or password. Use HOLDFAST_TOKEN.");
  }
  if (!/^https?:\/\/\S+$/.test(url) || !URL.canParse(url)) {
    throw new NotConfigured(`The server's address must look like http://HOST:PORT, not "${url}".`);
  }
  return { url, token };
}

function setting(name: keyof Location): string {
  const variable = `HOLDFAST_${name.toUpperCase()}`;
  const value = process?.env[variable] || fromHome(name);
  if (value) return value;
  throw new NotConfigured(
    `No server is known: ${variable} is not set, and HOLDFAST_HOME has no readable file "${name}". ` +
      "Start one with `holdfast up`, or set HOLDFAST_URL and HOLDFAST_TOKEN.",
  );
}

function fromHome(name: string): string | undefined {
  const home = (process?.env.HOLDFAST_HOME || "~/.holdfast").replace(/^~(?=\/|$)/, () => process?.env.HOME ?? "~");
  try {
    return process?.getBuiltinModule?.("node:fs").readFileSync(`${home}/${name}`, "utf8");
  } catch {
    return undefined;
  }
}
