// The official SDK's client: node sdk_client.mjs PEERS_FOLDER old|new|stateless COMMAND STILE...
import { createRequire } from "node:module";

const [peers, kind, command, program, ...args] = process.argv.slice(2);
const load = (name) => createRequire(`${peers}/`)(`@modelcontextprotocol/${name}`);
const old = kind === "old";
const { Client } = load(old ? "sdk/client/index.js" : "client");
const { StdioClientTransport } = load(old ? "sdk/client/stdio.js" : "client/stdio");

const client = new Client(
  { name: "test", version: "1" },
  {
    capabilities: { elicitation: { form: {} } },
    ...(kind === "stateless" && { versionNegotiation: { mode: "auto" } }),
  },
);
const questions = [];
client.setRequestHandler(
  old ? load("sdk/types.js").ElicitRequestSchema : "elicitation/create",
  (request) =>
    questions.push(request.params.message) === 1
      ? { action: "accept", content: { allow: "once" } }
      : { action: "decline" },
);
await client.connect(new StdioClientTransport({ command: program, args, env: process.env }));
// From here on, the client checks each result against the tool's schema.
const { tools } = await client.listTools();
const result = await client.callTool({ name: "run", arguments: { command } });
const status = await client.callTool({ name: "status" });
const revision = client.getNegotiatedProtocolVersion?.();
console.log(JSON.stringify({ revision, tools, questions, result, status }));
await client.close();
