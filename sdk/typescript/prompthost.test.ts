// Tests of the SDK under Node, with empty modules in place of the host's.

import assert from "node:assert/strict";
import { registerHooks } from "node:module";
import { test } from "node:test";
import type { Output, Prompt } from "./prompthost.ts";

registerHooks({
  resolve: (name, context, next) =>
    next(name.startsWith("prompthost:") ? "data:text/javascript," : name, context),
});
const sdk = await import("./prompthost.ts");

const packOf = (only: Prompt) => sdk.pack({ name: "p", version: "1", description: "", prompts: [only] });
const render = (only: Prompt, given: Record<string, string> = {}) =>
  packOf(only).render("it", Object.entries(given), new Uint8Array(), 100);
const rendering = (body: () => Output) => () =>
  render(sdk.prompt({ name: "it", description: "", render: body }));

const typed = sdk.prompt({
  name: "it",
  description: "",
  arguments: {
    count: { kind: "integer", required: true },
    mood: { choices: ["calm", "loud"], default: "calm" },
    tags: { kind: "items", default: ["a"] },
    note: { complete: (start, others) => [start + (others.mood ?? "")] },
  },
  example: { count: 2 },
  render: (values) =>
    JSON.stringify(
      values satisfies { count: number; mood: "calm" | "loud"; tags: string[]; note?: string },
    ),
});

await test("arguments are described, converted and completed", () => {
  assert.deepEqual(
    typed.description.arguments.map((each) => [each.kind, each.required, each.default, each.completion.tag]),
    [
      ["integer", true, undefined, "none"],
      ["text", false, "calm", "none"],
      ["items", false, '["a"]', "none"],
      ["text", false, undefined, "pack"],
    ],
  );
  assert.deepEqual(typed.description.example, [["count", "2"]]);
  assert.deepEqual(render(typed, { count: "+3", mood: "loud", tags: '["x",1]' }).messages, [
    sdk.user('{"count":3,"mood":"loud","tags":["x","1"]}'),
  ]);
  assert.throws(() => render(typed, { count: "9007199254740993" }), /`count` is too large/);
  assert.deepEqual(packOf(typed).complete("it", "note", "so ", [["mood", "calm"]], new Uint8Array()), [
    "so calm",
  ]);
});

await test("a host error keeps its kind and any other is failed", () => {
  const payload = { kind: "denied", message: "no grant" };
  const throwing = (error: Error) =>
    rendering(() => {
      throw error;
    });
  assert.throws(throwing(Object.assign(new Error("see payload"), { payload })), { payload });
  assert.throws(throwing(Object.assign(new TypeError("oops"), { payload: 1 })), {
    payload: { kind: "failed", message: "oops" },
  });
  assert.throws(rendering(() => Promise.resolve("") as never), /not a promise/);
});

await test("nothing closes a fence from inside", () => {
  assert.equal(sdk.fence("a"), "```\na\n```");
  assert.equal(sdk.fence("````\n", "m`d\n"), "`````md\n````\n`````");
  assert.deepEqual(sdk.shortenableFence("a", "a.txt"), [
    { text: "```\n" },
    { text: "a\n", source: "a.txt" },
    { text: "```" },
  ]);
});
