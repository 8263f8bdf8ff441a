// The benchmark's prompts on the official TypeScript SDK. Usage: server.js stdio|http TASKS
import { readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";

import { createMcpHandler, type GetPromptResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const [transport, tasks] = process.argv.slice(2);
const checklist = readFileSync(new URL("_checklist.prompt", import.meta.url), "utf8").trimEnd();

// Over HTTP the SDK builds a server for each request, so the schemas are built once, here.
const greetArguments = z.object({ name: z.string().describe("Who to greet") });
const summarizeArguments = z.object({ text: z.string().describe("The text") });
const reviewArguments = z.object({ file: z.string().describe("A file in the project") });
const planArguments = z.object({
  service: z.string().describe("What is released"),
  version: z.string().describe("Its new version"),
  audience: z.string().default("operators").describe("Who reads the plan"),
  risks: z.string().optional().describe("Known risks"),
  deadline: z.string().optional().describe("When it must be out"),
});
const taskArguments = z.object({ goal: z.string().describe("What to achieve") });

function say(text: string): GetPromptResult {
  return { messages: [{ role: "user", content: { type: "text", text } }] };
}

function plan({ service, version, audience, risks, deadline }: z.infer<typeof planArguments>): string {
  const lines = risks
    ?.split(",")
    .map((risk) => `- ${risk.trim()}: say how we would notice it in ${service} ${version}, and who acts.\n`);
  const named = lines
    ? `The team has named these risks:\n${lines.join("")}Rank them by harm.`
    : "The team has named no risks. Name the likeliest three.";
  return `You manage the releases of ${service}. Plan version ${version}, and write for ${audience}.

${named}

${deadline ? `It must be out by ${deadline}.` : "There is no deadline."} ${checklist}

End with a note to ${audience} that announces ${service} ${version}.`;
}

function build(): McpServer {
  const server = new McpServer({ name: "typescript-peer", version: "1.0.0" });
  server.registerPrompt("greet", { description: "Greet someone", argsSchema: greetArguments }, ({ name }) =>
    say(`Say hello to ${name} and ask what they are working on.`),
  );
  server.registerPrompt("summarize", { description: "Summarize a text", argsSchema: summarizeArguments }, ({ text }) =>
    say(`Summarize this text.\n\n${text}\n\nKeep it under 200 words.`),
  );
  server.registerPrompt("review", { description: "Review a file", argsSchema: reviewArguments }, ({ file }) =>
    say(`Review ${file}.\n\n${readFileSync(basename(file), "utf8")}\n\nList its problems, worst first.`),
  );
  server.registerPrompt("plan", { description: "Plan a release", argsSchema: planArguments }, (release) =>
    say(plan(release)),
  );
  for (let index = 0; index < Number(tasks); index++) {
    const number = String(index);
    const config = { description: `Work on task ${number} of the backlog`, argsSchema: taskArguments };
    server.registerPrompt(`task-${number}`, config, ({ goal }) => say(`Task ${number}: ${goal}`));
  }
  return server;
}

// Loaded on demand, so that a start on stdio does not pay for HTTP.
async function serveHttp(): Promise<void> {
  const { createServer } = await import("node:http");
  const { localhostHostValidation, localhostOriginValidation, toNodeHandler } = await import(
    "@modelcontextprotocol/node"
  );
  const handle = toNodeHandler(createMcpHandler(build));
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const listener = createServer((request, response) => {
    if (guards.every((passes) => passes(request, response))) void handle(request, response);
  });
  // Connections stay open while the other servers take their turns.
  listener.keepAliveTimeout = 60_000;
  listener.listen(0, "127.0.0.1", () => {
    console.error(`listening on http://127.0.0.1:${String((listener.address() as AddressInfo).port)}/mcp`);
  });
}

if (transport === "http") await serveHttp();
else serveStdio(build);
