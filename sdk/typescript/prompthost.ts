// The prompthost SDK for TypeScript: declare each prompt with `prompt`, and export them with `pack`.

import * as assets from "prompthost:pack/assets@1.1.0";
import * as client from "prompthost:pack/client@1.1.0";
import * as clock from "prompthost:pack/clock@1.1.0";
import * as database from "prompthost:pack/database@1.1.0";
import * as files from "prompthost:pack/files@1.1.0";
import * as git from "prompthost:pack/git@1.1.0";
import * as http from "prompthost:pack/http@1.1.0";
import * as log from "prompthost:pack/log@1.1.0";
import * as notes from "prompthost:pack/notes@1.1.0";
import type * as contract from "prompthost:pack/prompts@1.1.0";
import * as related from "prompthost:pack/related@1.1.0";
import * as settings from "prompthost:pack/settings@1.1.0";
import type * as wit from "prompthost:pack/types@1.1.0";

export { assets, client, clock, database, files, git, http, log, notes, related, settings };
export type { wit };

// Errors

/** A failure of a given kind, for the user to read. */
export class PromptError extends Error {
  /** Where the generated bindings look for an error, and where the host's errors carry theirs. */
  readonly payload: wit.Error;

  constructor(kind: wit.ErrorKind, message: string) {
    super(message);
    this.payload = { kind, message };
  }
}

const ERROR_KINDS: readonly unknown[] = [
  "invalid-argument",
  "denied",
  "not-found",
  "unavailable",
  "failed",
  "waiting",
] satisfies wit.ErrorKind[];

/** The kind and message of anything caught. What is neither the host's nor a `PromptError` is `failed`. */
export function errorOf(thrown: unknown): wit.Error {
  const payload = (thrown as { payload?: Partial<wit.Error> } | null | undefined)?.payload;
  if (ERROR_KINDS.includes(payload?.kind) && typeof payload?.message === "string") {
    return payload as wit.Error;
  }
  return { kind: "failed", message: thrown instanceof Error ? thrown.message : String(thrown) };
}

/** The bindings trap on any exception that has no payload. */
function reportingErrors<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    const { kind, message } = errorOf(thrown);
    throw new PromptError(kind, message);
  }
}

// Results

/** Text, or the result of `text`, `image` and the like. */
export type Part = string | wit.Content;

/** What a prompt returns: the user's words, messages, or messages with a description. */
export type Output = string | wit.Message[] | wit.Rendering;

/** A message from the user. */
export function user(part: Part): wit.Message {
  return { role: "user", content: typeof part === "string" ? text(part) : part };
}

/** A message from the assistant. */
export function assistant(part: Part): wit.Message {
  return { ...user(part), role: "assistant" };
}

/** Pieces of text, joined with nothing between them. */
export function text(...pieces: (string | wit.Span | wit.Span[])[]): wit.Content {
  const spans = pieces.flat().map((piece) => (typeof piece === "string" ? { text: piece } : piece));
  return { tag: "text", val: spans };
}

/** How the token budget treats all text from one source. */
export interface Shortening {
  /** What it loses: its `end` by default, the `start` of a log, or a share of each file of a `diff`. */
  cut?: "end" | "start" | "diff";
  /** Whether it is cut before anything else is. */
  lowPriority?: boolean;
}

/** Text from `source` that may be cut when the prompt is over the token budget. */
export function shortenable(body: string, source: string, shortening: Shortening = {}): wit.Span {
  return { ...shortening, text: body, source };
}

/** A shortenable code block for `text`, in the language that the name `source` suggests. */
export function fenced(
  code: string,
  source: string,
  { language = languageOf(source), ...shortening }: Shortening & { language?: string } = {},
): wit.Span[] {
  const [opening, closing] = fenceParts(code, language);
  // A cut must not take away the line break that the closing fence relies on.
  const body = code.endsWith("\n") ? code.slice(0, -1) : code;
  return [{ text: opening }, shortenable(body, source, shortening), { text: `\n${closing.trimStart()}` }];
}

/** As `fenced`, with no language unless one is given. */
export function shortenableFence(code: string, source: string, language = ""): wit.Span[] {
  return fenced(code, source, { language });
}

/** An image, such as `image(bytes, "image/png")`. */
export function image(data: Uint8Array, mimeType: string): wit.Content {
  return { tag: "image", val: { mimeType, data } };
}

/** A sound, such as `audio(bytes, "audio/wav")`. */
export function audio(data: Uint8Array, mimeType: string): wit.Content {
  return { tag: "audio", val: { mimeType, data } };
}

/**
 * A document that travels with the prompt. Without a MIME type, the host goes by the name. It is
 * shortenable with `mayShorten`, `cut` or `lowPriority`.
 */
export function attachment(
  name: string,
  contents: string | Uint8Array,
  { mimeType, mayShorten, ...shortening }: Shortening & { mimeType?: string; mayShorten?: boolean } = {},
): wit.Content {
  const body: wit.Body =
    typeof contents === "string" ? { tag: "text", val: contents } : { tag: "bytes", val: contents };
  mayShorten ??= Boolean(shortening.cut ?? shortening.lowPriority);
  return { tag: "attachment", val: { ...shortening, name, mimeType, body, mayShorten } };
}

/** A link to an asset that is among the prompt's `resources`. */
export function link(path: string, description?: string): wit.Content {
  return { tag: "link", val: { path, description } };
}

// Data

let renderBudget = 2 ** 32 - 1;

/** For `folder.search`. By default, the first 100 lines that hold `pattern` as plain text, in any file. */
export function searchQuery(
  pattern: string,
  {
    isRegex = false,
    ignoreCase = false,
    wholeWord = false,
    globs = [],
    context = 0,
    limit = 100,
  }: Partial<Omit<files.Query, "pattern">> = {},
): files.Query {
  return { pattern, isRegex, ignoreCase, wholeWord, globs, context, limit };
}

/** Files, folders or patterns for git's functions. By default, every file. */
export function selection({ paths = [], exclude = [] }: Partial<git.Selection> = {}): git.Selection {
  return { paths, exclude };
}

/**
 * One table, or all granted tables and views, as SQL. Where all would take over half the token budget,
 * the tables that `goal` names and their neighbours come first, and the rest are listed by name.
 */
export function schema(
  connection: database.Connection,
  { table, goal = "" }: { table?: string; goal?: string } = {},
): string {
  return connection.schema(table, goal, Math.min(Math.floor(renderBudget / 2) * 3, 2 ** 32 - 1));
}

// Arguments

interface ValueOfKind {
  text: string;
  path: string;
  table: string;
  branch: string;
  integer: number;
  number: number;
  boolean: boolean;
  json: unknown;
}

/** Kinds that name something of the host's. Each completes by itself and implies a need. */
const NAME_KINDS = {
  path: { thing: "file", complete: { paths: "project" } },
  table: { thing: "table", complete: { tables: "main" } },
  branch: { thing: "branch", complete: "branches" },
} as const;

type NameKind = keyof typeof NAME_KINDS;

const isNameKind = (kind?: string): kind is NameKind => kind !== undefined && kind in NAME_KINDS;

/** Where suggestions come from: a label's paths or tables, git branches, or a function. */
export type Completion =
  | { paths: string }
  | { tables: string }
  | "branches"
  | ((typed: string, others: Partial<Record<string, string>>) => string[]);

/** One input of a prompt. It is optional text unless it says otherwise. */
export type Argument = {
  title?: string;
  description?: string;
  required?: boolean;
  complete?: Completion;
} & (
  | { kind?: "text"; default?: string; choices?: readonly string[] }
  | { kind: NameKind; default?: string }
  | { kind: "integer" | "number"; default?: number }
  | { kind: "boolean"; default?: boolean }
  | { kind: "items"; of?: "text" | NameKind; default?: readonly string[]; choices?: readonly string[] }
  | { kind: "items"; of: "integer" | "number"; default?: readonly number[] }
  | { kind: "items"; of: "boolean"; default?: readonly boolean[] }
  | { kind: "json"; default?: unknown }
);

type Single<A, Key extends string> = A extends { choices: readonly (infer Choice)[] }
  ? Choice
  : A extends Record<Key, infer Kind extends keyof ValueOfKind>
    ? ValueOfKind[Kind]
    : string;

type Value<A> = A extends { kind: "items" } ? Single<A, "of">[] : Single<A, "kind">;

/** The values that `render` gets for the arguments `A`. */
export type Values<A> = {
  [Name in keyof A]: A[Name] extends { required: true } | { default: unknown }
    ? Value<A[Name]>
    : Value<A[Name]> | undefined;
};

function encode(value: unknown, kind?: Argument["kind"]): string {
  return typeof value === "string" && kind !== "json" ? value : JSON.stringify(value);
}

/** The host has checked `given` against its kind, but not each item of a list. */
function decode(name: string, given: string, argument: Argument): unknown {
  const refuse = (problem: string): never => {
    throw new PromptError("invalid-argument", `argument \`${name}\` ${problem}`);
  };
  const single = (value: string, kind: keyof ValueOfKind = "text"): unknown => {
    const each = (rule: string) => refuse(`must be a list in which each item is ${rule}`);
    switch (kind) {
      case "text":
        return value;
      case "integer":
        if (!/^[+-]?\d+$/.test(value)) each("a whole number");
        if (Number.isSafeInteger(Number(value))) return Number(value);
        return refuse("is too large to hold exactly; keep it within ±(2^53 - 1)");
      case "number":
        return /^[\d+.e-]+$/i.test(value) && Number.isFinite(Number(value))
          ? Number(value)
          : each("a number such as 2.5");
      case "boolean":
        return value === "true" || (value !== "false" && each("true or false"));
      case "json":
        return JSON.parse(value);
      default:
        return value.trim();
    }
  };
  if (argument.kind !== "items") return single(given, argument.kind);
  return (JSON.parse(given) as unknown[]).map((item) => single(encode(item), argument.of));
}

function decodeAll<A extends Record<string, Argument>>(inputs: A, given: Map<string, string>): Values<A> {
  const values = Object.entries(inputs).map(([name, argument]) => {
    const value = given.get(name);
    return [name, value === undefined ? undefined : decode(name, value, argument)];
  });
  return Object.fromEntries(values) as Values<A>;
}

function namedBy(argument: Argument) {
  const kind = argument.kind === "items" ? argument.of : argument.kind;
  return isNameKind(kind) ? NAME_KINDS[kind] : undefined;
}

function describeCompletion(complete?: Completion): wit.Completion {
  if (complete === undefined) return { tag: "none" };
  if (complete === "branches") return { tag: "branches" };
  if (typeof complete === "function") return { tag: "pack" };
  return "paths" in complete
    ? { tag: "paths", val: complete.paths }
    : { tag: "tables", val: complete.tables };
}

/** An argument as the host takes it; also a field for `client.askUser`. */
export function field(name: string, argument: Argument = {}): wit.Argument {
  return {
    name,
    title: argument.title,
    description: argument.description,
    required: argument.required ?? false,
    default: argument.default === undefined ? undefined : encode(argument.default, argument.kind),
    kind: isNameKind(argument.kind) ? "text" : (argument.kind ?? "text"),
    choices: "choices" in argument ? [...(argument.choices ?? [])] : [],
    completion: describeCompletion(argument.complete ?? namedBy(argument)?.complete),
  };
}

/**
 * Asks the user to fill in a form. `undefined`: they declined. Do not catch its error: the first call
 * fails with `waiting`, the host asks, and the prompt runs again and finds the answer under `key`.
 */
export function ask<const A extends Record<string, Argument>>(
  key: string,
  message: string,
  form: A,
): Values<A> | undefined {
  const fields = Object.entries(form).map(([name, argument]) => field(name, argument));
  const answers = client.askUser(key, message, fields);
  return answers && decodeAll(form, new Map(answers));
}

// Prompts and packs

/** Something that a prompt asks the operator for. It is required unless it says otherwise. */
export type Need = { reason: string; required?: boolean } & (
  { capability: "files" | "database" | "http"; label: string } | { capability: "git" | "sampling" }
);

/** All that there is to say about a prompt. */
export interface Declaration<A> {
  name: string;
  title?: string;
  description: string;
  /** In the order in which clients fill them. */
  arguments?: A;
  needs?: Need[];
  /** Named queries for the operator to copy into the config. */
  queries?: wit.ProposedQuery[];
  /** Arguments that health checks render with. */
  example?: NoInfer<Partial<Values<A>>>;
  /** Paths of PNG, JPEG or WebP assets. */
  icons?: string[];
  /** Paths of assets that clients may read, and `link` may name. */
  resources?: string[];
  /** The argument that takes the rest of a typed line. `false` makes that a remark. */
  rest?: string | false;
  /** A setting that switches the prompt on. */
  when?: string;
  /** With `false`, the user's menu leaves it out. */
  userInvocable?: boolean;
  /** Only the user may invoke it: the model's tools leave it out. */
  disableModelInvocation?: boolean;
  render: (values: NoInfer<Values<A>>, context: { tokenBudget: number }) => Output;
}

/** A declared prompt, for `pack`. */
export interface Prompt {
  description: wit.Prompt;
  /** What waits for the host, as it answers no call while the pack is built. */
  options?: Pick<Declaration<never>, "icons" | "rest" | "when" | "userInvocable" | "disableModelInvocation">;
  render: (given: Map<string, string>, tokenBudget: number) => Output;
  complete: (argument: string, typed: string, others: [string, string][]) => string[];
}

/** The declared needs, and those that arguments imply. */
function needsOf(declared: Need[], inputs: Map<string, Argument>): wit.Need[] {
  const needs = declared.map((need): wit.Need => ({ label: "", ...need, required: need.required ?? true }));
  for (const [name, argument] of inputs) {
    const named = namedBy(argument);
    if (!named) continue;
    const from =
      typeof argument.complete === "function" ? named.complete : (argument.complete ?? named.complete);
    const [capability, label] =
      from === "branches" ? ["git", ""] : "paths" in from ? ["files", from.paths] : ["database", from.tables];
    const required = argument.required === true && argument.default === undefined;
    const same = needs.find((need) => need.capability === capability && need.label === label);
    if (same) same.required ||= required;
    else
      needs.push({ capability, label, reason: `to read the ${named.thing} given as \`${name}\``, required });
  }
  return needs;
}

/** Declares a prompt. The types of `render`'s values follow from `arguments`. */
export function prompt<const A extends Record<string, Argument>>(declared: Declaration<A>): Prompt {
  const inputs = new Map<string, Argument>(Object.entries(declared.arguments ?? {}));
  const example =
    declared.example &&
    Object.entries<unknown>(declared.example)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]): [string, string] => [name, encode(value, inputs.get(name)?.kind)]);
  return {
    description: {
      name: declared.name,
      title: declared.title,
      description: declared.description,
      icons: [],
      arguments: [...inputs].map(([name, argument]) => field(name, argument)),
      example,
      resources: declared.resources ?? [],
      needs: needsOf(declared.needs ?? [], inputs),
      queries: declared.queries ?? [],
      prepared: new Uint8Array(),
    },
    options: declared,
    render: (given, tokenBudget) =>
      declared.render(decodeAll(declared.arguments ?? ({} as A), given), { tokenBudget }),
    complete(argument, typed, others) {
      const complete = inputs.get(argument)?.complete;
      return typeof complete === "function" ? complete(typed, Object.fromEntries(others)) : [];
    },
  };
}

function isOn({ options }: Prompt): boolean {
  return options?.when === undefined || !["false", "0", ""].includes(settings.get(options.when) ?? "");
}

function describe({ description, options = {} }: Prompt, problems: wit.Problem[]): wit.Prompt {
  if (options.rest !== undefined) notes.set(description.name, "rest", String(options.rest));
  if (options.userInvocable === false) notes.set(description.name, "user-invocable", "false");
  if (options.disableModelInvocation) notes.set(description.name, "model-invocable", "false");
  const icons = [...description.icons];
  for (const path of options.icons ?? []) {
    try {
      icons.push({ mimeType: mediaType(path) ?? "", data: assets.read(path) });
    } catch (thrown) {
      const message = `an icon of \`${description.name}\` is left out: ${errorOf(thrown).message}`;
      const help = "add it with `prompthost pack FOLDER --component PACK.wasm`";
      problems.push({ severity: "warning", message, help });
    }
  }
  return { ...description, icons };
}

/** Tells the host how to cut the sources that the prompt kept. */
function noteShortenings(rendering: wit.Rendering): wit.Rendering {
  const note = (source: string | undefined, { cut, lowPriority }: Shortening) => {
    if (source !== undefined && cut) notes.set(source, "cut", cut);
    if (source !== undefined && lowPriority) notes.set(source, "priority", "low");
  };
  for (const { content } of rendering.messages) {
    if (content.tag === "attachment") note(content.val.name, content.val as Shortening);
    if (content.tag === "text") for (const span of content.val) note(span.source, span as Shortening);
  }
  return rendering;
}

function toRendering(output: Output): wit.Rendering {
  if (typeof output === "string") return { messages: [user(output)] };
  if (Array.isArray(output)) return { messages: output };
  // The build erases types without checking them, so a promise or `undefined` can get here.
  if (Array.isArray((output as Partial<wit.Rendering> | undefined)?.messages)) return output;
  throw new Error("`render` gave no messages; return a string or messages, and not a promise");
}

/** A pack's description of itself. */
export interface Pack {
  name: string;
  version: string;
  description: string;
  prompts: Prompt[];
}

/** What the entry module must export: `export const prompts = pack({ … })`. */
export function pack({ prompts, ...about }: Pack): typeof contract {
  const byName = new Map(prompts.map((each) => [each.description.name, each]));
  const find = (name: string): Prompt => {
    const found = byName.get(name);
    if (!found) throw new PromptError("not-found", `this pack has no prompt \`${name}\``);
    return found;
  };
  return {
    describe() {
      const problems: wit.Problem[] = [];
      return { ...about, prompts: prompts.filter(isOn).map((each) => describe(each, problems)), problems };
    },
    render(name, given, _prepared, tokenBudget) {
      renderBudget = tokenBudget;
      const render = () => toRendering(find(name).render(new Map(given), tokenBudget));
      return reportingErrors(() => noteShortenings(render()));
    },
    complete: (name, argument, typed, others) =>
      reportingErrors(() => find(name).complete(argument, typed, others)),
  };
}

// Layouts. Each says so when a cap left something out, and no value can add a line or a column to one.
// None ends in a line break, except a diff.

const ESCAPES: Partial<Record<string, string>> = { "\t": "\\t", "\n": "\\n", "\r": "\\r" };

/** `value` with its line breaks and other control characters written as escapes, such as `\n`. */
export function oneLine(value: string): string {
  const escape = (control: string) => ESCAPES[control] ?? `\\u{${control.charCodeAt(0).toString(16)}}`;
  return value.replace(/[^ -~\u00a0-\u2027\u202a-\uffff]/g, escape);
}

/** As `oneLine`, but tabs stay: they are the indentation of code. */
function sourceLine(line: string): string {
  return line.split("\t").map(oneLine).join("\t");
}

function linesOf(body: string): string[] {
  const lines = body.split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** A pattern for `searchQuery` that matches just `value`. */
export function escapeRegex(value: string): string {
  return value.replace(/[-\\.+*?()|[\]{}^$#&~]/g, "\\$&");
}

/** `value` as one segment of a URL's path: all but letters, digits and `-._~` is percent-encoded. */
export function urlSegment(value: string): string {
  const escape = (mark: string) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(value).replace(/[!'()*]/g, escape);
}

/** A run of backticks that nothing in `code` can close. */
export function fenceFor(code: string): string {
  const runs: string[] = code.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((width, run) => Math.max(width, run.length + 1), 3));
}

/** What goes before and after `code` to make it a code block. */
export function fenceParts(code: string, language = ""): [string, string] {
  const ticks = fenceFor(code);
  return [`${ticks}${language.replace(/[`\s]/g, "")}\n`, code.endsWith("\n") ? ticks : `\n${ticks}`];
}

/** `code` in a fence that nothing inside it can close. Put it at the start of a line. */
export function fence(code: string, language = ""): string {
  return fenceParts(code, language).join(code);
}

/** A Markdown table. */
export function formatRows({ columns, rows, truncated }: database.Rows): string {
  const line = (cells: string[]) =>
    `|${cells.map((cell) => ` ${oneLine(cell.replace(/[\\|]/g, "\\$&"))} |`).join("")}`;
  const lines = [columns, columns.map(() => "---"), ...rows.map((row) => row.map(formatCell))].map(line);
  if (truncated) lines.push(`\n[truncated: rows after the first ${rows.length} left out]`);
  else if (rows.length === 0) lines.push("\n(no rows)");
  return lines.join("\n");
}

/** One value as text, with nothing escaped. Bytes show only as their number. */
export function formatCell(value: database.Value): string {
  if (value.tag === "null") return "NULL";
  if (value.tag === "bytes") return `[${value.val.length} bytes]`;
  return value.tag === "real" ? real(value.val) : String(value.val);
}

/** As Rust writes it, so that it never reads as a whole number. */
function real(number: number): string {
  if (!Number.isFinite(number)) return String(number).replace("Infinity", "inf");
  if (number === 0) return Object.is(number, -0) ? "-0.0" : "0.0";
  if (Math.abs(number) < 1e-4 || Math.abs(number) >= 1e16) return number.toExponential().replace("+", "");
  return Number.isInteger(number) ? `${number}.0` : String(number);
}

/** Column definitions as in `CREATE TABLE`, one a line. */
export function formatColumns(columns: database.Column[]): string {
  const key = columns.filter((column) => column.primaryKey).map((column) => identifier(column.name));
  const lines = columns.map((column) => {
    const parts = [
      identifier(column.name),
      column.dataType,
      column.primaryKey && key.length === 1 && "PRIMARY KEY",
      !column.nullable && "NOT NULL",
      column.default !== undefined && `DEFAULT ${column.default}`,
      column.references !== undefined && `REFERENCES ${column.references}`,
      column.hidden && "/* values hidden */",
    ];
    return oneLine(parts.filter(Boolean).join(" "));
  });
  if (key.length > 1) lines.push(`PRIMARY KEY (${key.join(", ")})`);
  return lines.join(",\n");
}

function identifier(name: string): string {
  return /^[a-z_][a-z0-9_]*$/.test(name) ? name : `"${oneLine(name).replaceAll('"', '""')}"`;
}

/** One entry a line, indented below its folder, with the sizes of files. */
export function formatTree({ entries, truncated }: files.Listing): string {
  // By name within each folder, and by code point, which is not the order of UTF-16.
  const order = (path: string) => path.replaceAll("/", "\0").replace(/[\ud800-\udbff]/g, "\uffff$&");
  const sorted = entries.map((entry) => ({ ...entry, key: order(entry.path) }));
  sorted.sort((left, right) => (left.key < right.key ? -1 : 1));
  let above: string[] = [];
  const lines = sorted.map(({ path, isFolder, size }) => {
    above = above.filter((folder) => path.startsWith(folder));
    const start = "  ".repeat(above.length) + oneLine(path.slice(above.at(-1)?.length));
    if (isFolder) above.push(`${path}/`);
    return isFolder ? `${start}/` : `${start} (${formatSize(size)})`;
  });
  if (truncated) lines.push(`[truncated: entries beyond these ${lines.length} left out]`);
  return lines.join("\n");
}

/** A number of bytes, such as `512 B` or `1.5 KiB`. */
export function formatSize(bytes: bigint | number): string {
  for (const [shift, unit] of [
    [30, "GiB"],
    [20, "MiB"],
    [10, "KiB"],
  ] as const) {
    const tenths = Math.floor((Number(bytes) * 10) / 2 ** shift);
    if (tenths >= 10) return `${Math.floor(tenths / 10)}.${tenths % 10} ${unit}`;
  }
  return `${bytes} B`;
}

/** Matches as ripgrep prints them: below each path, `12:` starts a match and `13-` a line near one. */
export function formatFindings({ matches, truncated }: files.Findings): string {
  const hasContext = matches.some(({ before, after }) => before.length + after.length > 0);
  const lines: string[] = [];
  let shown = 0;
  matches.forEach((found, at) => {
    const first = found.line - found.before.length;
    if (matches[at - 1]?.path !== found.path) {
      lines.push((at > 0 ? "\n" : "") + oneLine(found.path));
      shown = 0;
    } else if (hasContext && first > shown + 1) {
      lines.push("--");
    }
    // A line is shown once, also where it is near two matches.
    const next = matches.at(at + 1);
    const end = next?.path === found.path ? next.line : Infinity;
    [...found.before, found.text, ...found.after].slice(0, end - first).forEach((line, offset) => {
      if (first + offset <= shown) return;
      shown = first + offset;
      lines.push(`${shown}${shown === found.line ? ":" : "-"}${sourceLine(line)}`);
    });
  });
  if (truncated)
    lines.push(`${shown > 0 ? "\n" : ""}[truncated: matches beyond these ${matches.length} left out]`);
  return lines.join("\n") || "(no matches)";
}

/** One file a line, with the reason for it. */
export function formatRelated(relatives: related.Relative[]): string {
  return (
    relatives.map(({ path, reason }) => oneLine(`${path} (${reason})`)).join("\n") || "(no related files)"
  );
}

/** Each line after its number in the file, or as it is where the numbers are not known. */
export function formatNumbered({ text: body, firstLine }: files.Passage): string {
  if (firstLine === undefined) return body.replace(/(?<!\n)\n+$/, "");
  return withNumbers(linesOf(body), firstLine).join("\n");
}

function withNumbers(lines: string[], first: number): string[] {
  return lines.map((line, at) => `${first + at}:${sourceLine(line)}`);
}

/** Staged and unstaged changes, one a line; empty if there are none. */
export function formatStatus({ staged, unstaged, truncated }: git.WorkTree): string {
  const section = (heading: string, changes: git.Change[]) =>
    changes.length > 0 ? [heading, ...changes.map((change) => `  ${changeLine(change)}`)] : [];
  const lines = [...section("Staged:", staged), ...section("Unstaged:", unstaged)];
  if (truncated) lines.push("[truncated: more changes left out]");
  return lines.join("\n");
}

/** One changed file a line. */
export function formatChanges({ changes, hidden }: git.ChangeList): string {
  return (
    [formatHiddenChanges(hidden), ...changes.map(changeLine)].filter(Boolean).join("\n") || "(no changes)"
  );
}

/** A note that so many changed files are hidden, if any are. */
export function formatHiddenChanges(count: number): string | undefined {
  return count > 0 ? `[${count} changed file${count === 1 ? "" : "s"} hidden from this pack]` : undefined;
}

function changeLine({ kind, oldPath, path }: git.Change): string {
  return oneLine(`${kind}: ${oldPath === undefined ? "" : `${oldPath} -> `}${path}`);
}

/** One commit a line: its short hash, date, author and subject. */
export function formatLog(history: git.History): string {
  return commitList(history, headline);
}

/** As `formatLog`, with the rest of each message indented below its subject. */
export function formatFullLog(history: git.History): string {
  return commitList(history, withBody);
}

function commitList({ commits, truncated }: git.History, layout: (commit: git.Commit) => string): string {
  const lines = commits.map(layout);
  if (truncated) lines.push("[truncated: older commits left out]");
  return lines.join("\n");
}

function headline({ id, time, author, message }: git.Commit): string {
  return oneLine(`${id.slice(0, 7)} ${time.slice(0, 10)} ${author}: ${linesOf(message).at(0) ?? ""}`);
}

function withBody(commit: git.Commit): string {
  const rest = linesOf(commit.message.trimEnd()).slice(1);
  const body = rest.slice(rest.findIndex((line) => line.trim() !== ""));
  return [headline(commit), ...body.map((line) => `    ${sourceLine(line)}`.trimEnd())].join("\n");
}

/** A commit with its whole message, and then its diff. */
export function formatShow(commit: git.Commit, patch: git.Patch): string {
  return `${withBody(commit)}\n\n${formatPatch(patch) || "(no changes)"}`;
}

/** Each run of numbered lines, below the commit that wrote it. */
export function formatBlame(runs: git.Blamed[]): string {
  const lines = runs.flatMap((run) => [
    run.commit ? headline(run.commit) : "(not committed)",
    ...withNumbers(run.lines, run.firstLine).map((line) => `  ${line}`),
  ]);
  return lines.join("\n") || "(no lines)";
}

/** One tag a line: its name, its commit's short hash, its date and the subject of its message. */
export function formatTags(tags: git.Tag[], truncated = false): string {
  const lines = tags.map(({ name, id, time, message }) =>
    oneLine(`${name} ${id.slice(0, 7)} ${time.slice(0, 10)} ${linesOf(message).at(0) ?? ""}`.trimEnd()),
  );
  if (truncated) lines.push("[truncated: older tags left out]");
  return lines.join("\n") || "(no tags)";
}

/** A unified diff; empty if nothing changed. Notes on what it lacks come first, where they outlast a cut. */
export function formatPatch({ text: diff, hidden, truncated }: git.Patch): string {
  const remarks = [formatHiddenChanges(hidden), truncated && "[truncated: the end of this diff left out]"];
  return [...remarks.filter(Boolean), diff].join("\n");
}

// What a file's name says about its contents

/** The language of a file, as fences name it; empty if it is unknown. */
export function languageOf(path: string): string {
  return bySuffix(LANGUAGES, path) ?? "";
}

/** The MIME type of an image, a sound or a PDF in a format that models take. */
export function mediaType(path: string): string | undefined {
  return bySuffix(MEDIA_TYPES, path);
}

/** Looks in a table of `VALUE:SUFFIX,SUFFIX`. A name with no dot is its own suffix. */
function bySuffix(table: string, path: string): string | undefined {
  const suffix = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const entries = table.split(/\s/).map((entry) => entry.split(/[:,]/));
  return entries.find((entry) => entry.includes(suffix, 1))?.[0];
}

const LANGUAGES = `
bash:sh,bash,zsh c:c,h clojure:clj,cljs cmake:cmake cpp:cc,cpp,cxx,hh,hpp csharp:cs css:css csv:csv dart:dart
diff:diff,patch dockerfile:dockerfile,containerfile elixir:ex,exs erlang:erl fsharp:fs go:go
graphql:graphql,gql groovy:groovy,gradle haskell:hs hcl:hcl,tf html:html,htm ini:ini,cfg java:java
javascript:js,mjs,cjs json:json,jsonc jsx:jsx julia:jl kotlin:kt,kts lua:lua makefile:makefile,mk
markdown:md,markdown nix:nix ocaml:ml,mli perl:pl,pm php:php powershell:ps1 protobuf:proto python:py,pyi r:r
ruby:rb,gemfile,rakefile rust:rs scala:scala scss:scss sql:sql svelte:svelte swift:swift toml:toml tsx:tsx
typescript:ts,mts,cts vue:vue wit:wit xml:xml,svg,csproj yaml:yaml,yml zig:zig
`;

const MEDIA_TYPES = `
image/png:png image/jpeg:jpg,jpeg image/gif:gif image/webp:webp audio/wav:wav audio/mpeg:mp3
audio/ogg:ogg,oga,opus audio/flac:flac audio/mp4:m4a application/pdf:pdf
`;
