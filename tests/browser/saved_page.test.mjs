// A saved page answers as the server does, with no network.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";

import { CORPUS, FIXTURES, ROOT, Sandbox, needsCorpus, seededPicker } from "./support.mjs";

const VIEWS =
  `meta summary top flame search details labels compare graph peek export source activity
  heatmap timeline heap events`.split(/\s+/);
const FORMATS = "top compare tags series folded flamegraph chart dot speedscope".split(" ");

// The page's own backend, as a script that a test can call.
const BACKEND = execFileSync(
  "esbuild",
  [path.join(ROOT, "web/page/page_backend.ts"), "--bundle", "--global-name=backend"],
  { encoding: "utf8" },
);

function randomStacks(seed) {
  const pick = seededPicker(seed);
  const names = [
    "parse",
    "lex",
    "emit",
    "runtime.malloc",
    "größe",
    "List<T>::add",
    "(*T).Run",
    "x",
  ];
  const stack = () => Array.from({ length: pick([1, 2, 4, 9]) }, () => pick(names)).join(";");
  return Array.from({ length: 300 }, () => `main;${stack()} ${pick([1, 7, 250, 3e11])}\n`).join("");
}

function randomQuery(pick, meta, rows) {
  const word = () => pick(rows).name.match(/[\p{L}\d]{1,12}/u)?.[0] ?? "x";
  const pattern = () =>
    pick([word(), `${word()}|${word()}`, `(?i)${word().toUpperCase()}`, "^\\pL+$", "[[:digit:]]"]);
  const yes = () => "t";
  const options = Object.entries({
    ...Object.fromEntries(["f", "i", "h", "s", "sf", "prunefrom"].map((name) => [name, pattern])),
    ...Object.fromEntries(
      "rel mean own collapse noinlines calltree inverted norm swap".split(" ").map((n) => [n, yes]),
    ),
    si: () => pick(meta.sample_types).type,
    g: () => pick(["functions", "filefunctions", "files", "lines", "addresses"]),
    sort: () => "cum",
    n: () => pick(["3", "40"]),
    tf: () => pick(["1", "0:100", "."]),
    tagroot: () => pick([...meta.label_keys, ""]),
    t: () => (meta.has_times ? `0:${meta.end_time / 2e9}` : ""),
  });
  const own = { key: pick(rows).key, q: pick(["", word()]), match: word(), format: pick(FORMATS) };
  const parameters = new URLSearchParams(own);
  for (let left = pick([0, 1, 2, 3]); left > 0; left--) {
    const [name, value] = pick(options);
    parameters.append(name, value());
  }
  return [pick(VIEWS), parameters.toString()];
}

/** -0 becomes 0, and a page does not record where a source file was sought. */
function comparable(reply) {
  return JSON.parse(JSON.stringify(reply, (key, value) => (key === "tried" ? undefined : value)));
}

async function checkAgreement(sandbox, count, ...args) {
  const server = await sandbox.serve(...args);
  const page = await sandbox.openSaved(args);
  await page.evaluate(`${BACKEND}; globalThis.backend = backend; null`);
  const askServer = async (view, query) =>
    (await fetch(`${server}/api/v1/${view}?${query}`)).json();
  const askPage = async (...question) => {
    const ask = ([view, query]) =>
      globalThis.backend
        .queryPage(view, new URLSearchParams(query))
        .catch((error) => ({ error: error.message }))
        .then(JSON.stringify);
    return JSON.parse(await page.evaluate(ask, question));
  };

  const meta = await askServer("meta", "");
  const { rows } = await askServer("top", "limit=50");
  const pick = seededPicker(count);
  let answered = 0;
  for (let round = 0; round < count; round++) {
    const [view, query] = randomQuery(pick, meta, rows);
    const expected = comparable(await askServer(view, query));
    if (!expected.error) answered++;
    assert.deepEqual(
      { view, query, ...comparable(await askPage(view, query)) },
      { view, query, ...expected },
    );
  }
  assert.ok(answered > count / 3, `only ${answered} queries had an answer`);
  assert.match((await askPage("top", "f=(")).error, /bad regular expression/);
}

test("a saved comparison agrees with the server, under the command line's filters", async (t) => {
  const sandbox = new Sandbox(t);
  const base = sandbox.write("before.folded", randomStacks(1));
  const after = sandbox.write("after.folded", randomStacks(2));
  await checkAgreement(sandbox, 200, "-hide=^x$", `-diff_base=${base}`, after);
});

for (const name of ["awkward-names", "breakdown", "foreign-paths"]) {
  test(`a saved page of ${name} agrees with the server`, async (t) => {
    const sandbox = new Sandbox(t);
    sandbox.write("src/win.c", "work();\n".repeat(100));
    await checkAgreement(sandbox, 80, path.join(FIXTURES, `cases/${name}.pb.gz`));
  });
}

for (const name of ["pprof/go-heap-after.pb", "ghc-eventlog/leak-hc.eventlog"]) {
  test(`a saved page of ${name} agrees with the server`, needsCorpus, async (t) => {
    await checkAgreement(new Sandbox(t), 100, path.join(CORPUS, name));
  });
}

test("a saved page opens on its filters, and lays out a graph with no network", async (t) => {
  const sandbox = new Sandbox(t);
  const stacks = sandbox.write("stacks.folded", "main;parse 30\nmain;emit 20\n");
  const page = await sandbox.openSaved(["-focus=parse", stacks]);
  assert.match(page.url(), /#\/flamegraph\?f=parse$/);
  await page.evaluate("location.hash = '/graph?f=emit'");
  await page.locator("svg text", { hasText: "emit" }).first().waitFor();
});
