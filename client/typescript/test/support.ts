// These tests run in a project that has installed the packed tarball: see tests/agents/test_typescript.py.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";
import { Holdfast } from "holdfast-client";

export const memory = new Holdfast({ timeout: 60_000 });
export const newSpace = () => `typescript/${crypto.randomUUID()}`;

/** "lose" drops the server's reply, "down" the request. A number is a status to answer with. */
type Fault = "pass" | "lose" | "down" | "silence" | number;

/** A loopback relay in front of the test's server, which uses up its faults in order. */
export async function relay(test: TestContext, ...faults: Fault[]) {
  const routes: string[] = [];
  const listener = createServer(async (request, response) => {
    const fault = faults.shift() ?? "pass";
    routes.push(request.url!.split("/").at(-1)!);
    if (fault === "silence") return;
    if (fault === "down") return response.destroy();
    if (typeof fault === "number") return response.writeHead(fault).end("<html>");
    const sent = Object.entries(request.headers).filter(([name]) => /^(authorization|idempotency-key)$/.test(name));
    const body = Buffer.concat(await request.toArray()).toString() || undefined;
    const reply = await fetch(process.env.HOLDFAST_URL + request.url!, {
      method: request.method,
      headers: sent as [string, string][],
      body,
    });
    const text = await reply.text();
    fault === "lose" ? response.destroy() : response.writeHead(reply.status).end(text);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  test.after(() => listener.close().closeAllConnections());
  const url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  return { server: new Holdfast({ url, timeout: 60_000 }), routes };
}

export async function texts(space: string): Promise<string[]> {
  await memory.flush({ space });
  const found = [];
  for await (const { text } of memory.memories({ space, limit: 2 })) found.push(text);
  return found.sort();
}
