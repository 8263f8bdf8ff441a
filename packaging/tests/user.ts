// A new user: an empty home, no Rust, and package managers that know only the mirror.

import assert from "node:assert/strict";
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { getMcpConfigForManifest, type McpbManifestAny, unpackExtension } from "@anthropic-ai/mcpb";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import spawn from "cross-spawn";
import { programName, SYSTEMS, type System } from "../src/systems.ts";
import { type Mirror, VERSION } from "./mirror.ts";

export type Command = [program: string, ...args: string[]];

export interface Outcome {
  code: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
}

export const THIS_SYSTEM: System =
  SYSTEMS.find(({ os, cpu }) => os === process.platform && cpu === process.arch) ??
  assert.fail("no binary is released for this system");

export async function outcomeOf(child: ChildProcessWithoutNullStreams): Promise<Outcome> {
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { code: child.exitCode, signal: child.signalCode, stdout, stderr };
}

function pathWithoutRust(): string {
  const hasRust = (folder: string) =>
    ["cargo", "cargo.exe"].some((name) => existsSync(join(folder, name)));
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !hasRust(folder))
    .join(delimiter);
}

export class User {
  readonly home: string;
  readonly project: string;
  /** Where npm and uv keep what `npx` and `uvx` run. */
  readonly caches: string[];
  readonly env: Record<string, string>;
  /** Where pipx and the installers put the program. */
  readonly program: string;
  readonly #mirror: Mirror;

  constructor(t: TestContext, mirror: Mirror) {
    const home = join(
      realpathSync.native(mkdtempSync(join(tmpdir(), "prompthost-user-"))),
      "a user",
    );
    t.after(() => {
      rmSync(join(home, ".."), { recursive: true, force: true, maxRetries: 10 });
    });
    this.#mirror = mirror;
    this.home = home;
    this.project = join(home, "project");
    this.caches = [join(home, ".npm"), join(home, ".cache/uv")];
    this.program = join(home, ".local/bin", programName(THIS_SYSTEM));
    mkdirSync(this.project, { recursive: true });
    this.env = {
      ...getDefaultEnvironment(),
      PATH: pathWithoutRust(),
      HOME: home,
      USERPROFILE: home,
      APPDATA: join(home, "AppData/Roaming"),
      LOCALAPPDATA: join(home, "AppData/Local"),
      ...(process.env.PATHEXT && { PATHEXT: process.env.PATHEXT }),
      // Without it, Windows PowerShell first analyses every module that is installed.
      ...(process.env.PSModuleAnalysisCachePath && {
        PSModuleAnalysisCachePath: process.env.PSModuleAnalysisCachePath,
      }),
      npm_config_registry: `${mirror.url}/npm/`,
      npm_config_cache: this.caches[0],
      npm_config_audit: "false",
      npm_config_update_notifier: "false",
      UV_CACHE_DIR: this.caches[1],
      UV_FIND_LINKS: join(mirror.packages, "pypi"),
      UV_OFFLINE: "1",
      PROMPTHOST_DOWNLOAD_URL: `${mirror.url}/github`,
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
    };
  }

  start(...[program, ...args]: Command): ChildProcessWithoutNullStreams {
    return spawn(program, args, {
      cwd: this.project,
      env: this.env,
    }) as ChildProcessWithoutNullStreams;
  }

  attempt(command: Command, input = ""): Promise<Outcome> {
    const child = this.start(...command);
    // A command may end without reading.
    child.stdin.on("error", () => undefined).end(input);
    return outcomeOf(child);
  }

  /** Gives the stdout of a command that must succeed. */
  async run(...command: Command): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(command);
    assert.equal(code, 0, `${command.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  }

  /** Pipes an installer into its shell, as the manual says. */
  runInstaller(shell: "sh" | "pwsh" | "powershell"): Promise<Outcome> {
    const github = join(this.#mirror.packages, "github");
    if (shell === "sh")
      return this.attempt([shell], readFileSync(join(github, "install.sh"), "utf8"));
    this.env.OS = "Windows_NT";
    return this.attempt([
      shell,
      "-NoProfile",
      "-Command",
      `irm ${this.#mirror.url}/github/install.ps1 | iex`,
    ]);
  }

  /** Unpacks this system's bundle and picks the project, with the library that Claude Desktop uses. */
  async installBundle(): Promise<{ folder: string; command: Command }> {
    const folder = join(this.home, "Claude Extensions");
    const mcpbPath = join(
      this.#mirror.packages,
      `github/prompthost-${VERSION}-${THIS_SYSTEM.target}.mcpb`,
    );
    assert.ok(await unpackExtension({ mcpbPath, outputDir: folder, silent: true }));
    const config = await getMcpConfigForManifest({
      manifest: JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")) as McpbManifestAny,
      extensionPath: folder,
      systemDirs: {},
      userConfig: { project: this.project },
      pathSeparator: "/",
    });
    assert.ok(config?.command);
    return { folder, command: [config.command, ...(config.args ?? [])] };
  }
}
