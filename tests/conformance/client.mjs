// Lists the tools and makes the given calls with a TypeScript SDK client, which checks each result against its schema.
// Usage: node client.mjs 1.x|legacy|modern URL CALLS
import assert from "node:assert";

const [flavour, url, calls] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  flavour === "1.x"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");

const options = flavour === "modern" ? { versionNegotiation: { mode: "auto" } } : {};
const client = new Client({ name: "timepoint-conformance", version: "1" }, options);
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
const listed = (await client.listTools()).tools.map((tool) => tool.name);

for (const [name, args, expected] of JSON.parse(calls)) {
  assert(listed.includes(name), `${name} is not listed`);
  const result = await client.callTool({ name, arguments: args });
  assert(JSON.stringify(result.structuredContent ?? null).includes(expected), `${name}: ${result.content[0].text}`);
}
assert((await client.callTool({ name: "get_moment", arguments: {} })).isError, "A bad call did not fail");
await client.close();
