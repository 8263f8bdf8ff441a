// The official TypeScript clients: SDK 1 in the old era, and SDK 2 in both.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test, type TestContext } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as v1 from "@modelcontextprotocol/sdk/types.js";
import { NEW_ERA, OLD_ERA, PATIENCE, Scratch, SOURCE } from "./scratch.ts";

type Client = Client1 | v2.Client;
type Target = URL | Scratch["launch"];
/** Connects, and emits `changed` on `events` for each change of the prompt list. */
type Connect = (t: TestContext, target: Target, events: EventEmitter) => Promise<Client>;

const INFO = { name: "prompthost-client-tests", version: "1.0.0" };
const capabilities = { elicitation: { form: {} }, sampling: {} };

/** Answers each field with its own name in upper case, which shows what was asked. */
function fillForm({ params }: v1.ElicitRequest | v2.ElicitRequest) {
  assert.ok("requestedSchema" in params);
  const names = Object.keys(params.requestedSchema.properties);
  const content = Object.fromEntries(names.map((name) => [name, name.toUpperCase()]));
  return { action: "accept" as const, content };
}

function sample({ params }: { params: { messages: unknown } }) {
  assert.match(JSON.stringify(params.messages), /six times seven/);
  return { role: "assistant", model: "test", content: { type: "text", text: "42" } } as const;
}

const connect1: Connect = async (t, target, events) => {
  const client = new Client1(INFO, { capabilities });
  client.setRequestHandler(v1.ElicitRequestSchema, fillForm);
  client.setRequestHandler(v1.CreateMessageRequestSchema, sample);
  client.setNotificationHandler(v1.PromptListChangedNotificationSchema, () => {
    events.emit("changed");
  });
  t.after(() => client.close());
  await client.connect(target instanceof URL ? new Http1(target) : new Stdio1(target));
  return client;
};

function connect2(era: string): Connect {
  return async (t, target, events) => {
    const mode = era === NEW_ERA ? { pin: era } : "legacy";
    const client = new v2.Client(INFO, { capabilities, versionNegotiation: { mode } });
    client.setRequestHandler("elicitation/create", fillForm);
    client.setRequestHandler("sampling/createMessage", sample);
    client.setNotificationHandler("notifications/prompts/list_changed", () => {
      events.emit("changed");
    });
    t.after(() => client.close());
    await client.connect(
      target instanceof URL ? new v2.StreamableHTTPClientTransport(target) : new Stdio2(target),
    );
    assert.equal(client.getNegotiatedProtocolVersion(), era);
    if (era === NEW_ERA) {
      const subscription = await client.listen({ promptsListChanged: true });
      assert.equal(subscription.honoredFilter.promptsListChanged, true);
    }
    return client;
  };
}

async function names(client: Client): Promise<string[]> {
  return (await client.listPrompts()).prompts.map((prompt) => prompt.name);
}

async function textOf(client: Client, name: string, values?: Record<string, string>) {
  const { messages } = await client.getPrompt({ name, arguments: values });
  const texts = messages.map(({ content }) => {
    if (content.type === "resource" && "text" in content.resource) return content.resource.text;
    return content.type === "text" ? content.text : "";
  });
  return texts.join("\n");
}

async function useBuiltIns(client: Client): Promise<void> {
  assert.ok((await names(client)).includes("code-review"));
  const review = await textOf(client, "code-review", { file: "a.py" });
  assert.ok(review.includes(SOURCE), review);
  const { completion } = await client.complete({
    ref: { type: "ref/prompt", name: "code-review" },
    argument: { name: "focus", value: "sec" },
  });
  assert.deepEqual(completion.values, ["security"]);
  const link = (await client.getPrompt({ name: "guide" })).messages.at(-1)?.content;
  assert.ok(link?.type === "resource_link");
  assert.match(JSON.stringify(await client.readResource({ uri: link.uri })), /STEPS/);
}

async function useFixtures(client: Client): Promise<void> {
  assert.ok((await names(client)).includes("hello"));
  assert.equal(await textOf(client, "hello"), "Hello, world!");
  const { messages } = await client.getPrompt({ name: "every-kind" });
  assert.deepEqual(
    new Set(messages.map(({ content }) => content.type)),
    new Set(["text", "image", "audio", "resource"]),
  );
  assert.equal(await textOf(client, "ask-name"), "Hello, NAME");
  assert.match(await textOf(client, "echo"), /TEXT/);
  assert.equal(await textOf(client, "ask-model", { question: "six times seven" }), "The model said: 42");
}

const clients = {
  [`SDK 1, ${OLD_ERA}`]: connect1,
  [`SDK 2, ${OLD_ERA}`]: connect2(OLD_ERA),
  [`SDK 2, ${NEW_ERA}`]: connect2(NEW_ERA),
};

for (const [name, connect] of Object.entries(clients)) {
  await test(`TypeScript ${name}, stdio`, PATIENCE, async (t) => {
    const scratch = new Scratch(t);
    await scratch.warmCache();
    const events = new EventEmitter();
    const client = await connect(t, scratch.launch, events);
    await useBuiltIns(client);

    assert.ok(!(await names(client)).includes("hello"));
    const changed = once(events, "changed", { signal: t.signal });
    scratch.addFixtures();
    await changed;
    await useFixtures(client);
  });

  await test(`TypeScript ${name}, HTTP`, PATIENCE, async (t) => {
    const url = new URL(await new Scratch(t).serveHttp());
    await useBuiltIns(await connect(t, url, new EventEmitter()));
  });
}
