// Starts the official Python client in both eras; the assertions are in python_client.py.

import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { FIXTURES, NEW_ERA, OLD_ERA, PATIENCE, run, Scratch, SOURCE } from "./scratch.ts";

async function runClient(t: TestContext, job: object): Promise<void> {
  const python = join(import.meta.dirname, ".venv/bin/python");
  await run(t, python, ["python_client.py", JSON.stringify({ source: SOURCE, ...job })]);
}

for (const era of [OLD_ERA, NEW_ERA]) {
  await test(`Python, ${era}, stdio`, PATIENCE, async (t) => {
    const scratch = new Scratch(t);
    await scratch.warmCache();
    await runClient(t, { era, launch: scratch.launch, fixtures: FIXTURES, plugins: scratch.plugins });
  });

  await test(`Python, ${era}, HTTP`, PATIENCE, async (t) => {
    await runClient(t, { era, url: await new Scratch(t).serveHttp() });
  });
}
