// The page casts each reply to a type. This holds every such type against real replies.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";

import ts from "typescript";

import { EVENTLOG, HP_HEAD, hpCensuses, timedRequests, writeHistory } from "./recordings.mjs";
import { FIXTURES, ROOT, Sandbox, eventually } from "./support.mjs";
import { INDEXER, upload } from "./workbench.mjs";

/** The ways to ask a view whose fields depend on them. Their replies are laid over each other. */
const WAYS = {
  events: ["part=summary", "part=list", "part=spans&buckets=4"],
  export: ["format=folded"],
  peek: ["format=text&match=.", ""],
  search: ["q=a"],
};

const { config } = ts.readConfigFile(path.join(ROOT, "tsconfig.json"), ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
const program = ts.createProgram(fileNames, options);
const checker = program.getTypeChecker();

function placeOf(node) {
  const file = node.getSourceFile();
  const { line } = file.getLineAndCharacterOfPosition(node.getStart());
  return `${path.relative(ROOT, file.fileName)}:${line + 1}`;
}

/** `T` in `query<T>(view)`, `queryAlone<T>(view)` and the `load(view)` of a `Feed<T>`. */
function expectedType({ expression: callee, typeArguments }) {
  if (/^query(Alone)?$/.test(callee.getText()) && typeArguments) {
    return checker.getTypeFromTypeNode(typeArguments[0]);
  }
  if (!ts.isPropertyAccessExpression(callee) || callee.name.text !== "load") return undefined;
  const feed = checker.getTypeAtLocation(callee.expression);
  return feed.symbol?.name === "Feed" ? checker.getTypeArguments(feed)[0] : undefined;
}

/** Each place where the page asks a view: {view, type, place}. */
function findQuestions() {
  const questions = [];
  const visit = (node) => {
    const type = ts.isCallExpression(node) && expectedType(node);
    if (type && !type.isTypeParameter()) {
      const named = checker.getTypeAtLocation(node.arguments[0]);
      for (const { value: view } of named.isUnion() ? named.types : [named]) {
        assert.ok(view, `${placeOf(node)}: the view's type must list the names that it can have`);
        questions.push({ view, type, place: placeOf(node) });
      }
    }
    ts.forEachChild(node, visit);
  };
  for (const name of fileNames) visit(program.getSourceFile(name));
  return questions;
}

/** Compares values with types, and keeps track of the fields that it has seen. */
class Matcher {
  #declared = new Set();
  #seen = new Set();

  /** What is wrong with the value, as sentences. */
  problems(value, type, at) {
    const unless = (fits) =>
      fits
        ? []
        : [`${at} is ${JSON.stringify(value)?.slice(0, 40)}, not ${checker.typeToString(type)}`];
    if (type.flags & ts.TypeFlags.Unknown) return [];
    if (type.isUnion()) {
      const outcomes = type.types.map((each) => this.problems(value, each, at));
      return outcomes.sort((a, b) => a.length - b.length)[0];
    }
    if (type.isLiteral()) return unless(value === type.value);
    // A name such as "string", "true", "null" or "undefined".
    if (type.intrinsicName)
      return unless([typeof value, JSON.stringify(value)].includes(type.intrinsicName));
    if (typeof value !== "object" || value === null) return unless(false);
    if (checker.isArrayType(type) || checker.isTupleType(type)) {
      const items = checker.getTypeArguments(type);
      const isTuple = checker.isTupleType(type);
      if (!Array.isArray(value) || (isTuple && value.length !== items.length)) return unless(false);
      return value
        .slice(0, 100)
        .flatMap((item, index) => this.problems(item, items[isTuple ? index : 0], `${at}[]`));
    }
    return type.getProperties().flatMap((field) => {
      const declaration = field.declarations?.[0];
      if (declaration) (field.name in value ? this.#seen : this.#declared).add(declaration);
      return this.problems(
        value[field.name],
        checker.getTypeOfSymbol(field),
        `${at}.${field.name}`,
      );
    });
  }

  /** A misspelt optional field fits every reply, so each has to turn up once. */
  unseenFields() {
    return [...this.#declared]
      .filter((field) => !this.#seen.has(field))
      .map((field) => `${placeOf(field)}: no reply has ${field.name.getText()}`);
  }
}

/** The parameters that choose each kind of profile. */
async function openProfiles(sandbox, base) {
  const open = async (file) => `profile=${await upload(base, file)}`;
  const baseline = async (file) => `baseline=${await upload(base, file)}`;
  const cpu = await open(path.join(INDEXER, "cpu-after.pb.gz"));
  const log = sandbox.write("toy.eventlog", EVENTLOG);
  const eventlog = await open(log);
  const timed = await open(sandbox.write("timed.pb", timedRequests()));
  return [
    "census=2&base_census=0",
    `${cpu}&mean=t`,
    `${cpu}&${await baseline(path.join(INDEXER, "cpu-before.pb.gz"))}`,
    await open(path.join(FIXTURES, "page/excerpts1.html")),
    await open(path.join(FIXTURES, "page/excerpts2.html")),
    eventlog,
    `${eventlog}&si=span&${await baseline(log)}`,
    timed,
    `${timed}&t=2:3&compare_range=t`,
  ];
}

test("the page's types fit the server's replies", async (t) => {
  const sandbox = new Sandbox(t);
  const live = sandbox.write("toy.hp", `${HP_HEAD}${hpCensuses(1, 3)}`);
  const base = await sandbox.serve(`-source_path=${INDEXER}`, "-follow", live);
  const history = await sandbox.serve(...writeHistory(sandbox));
  const ask = async (view, query, server = base) =>
    (await fetch(`${server}/api/v1/${view}?${query}`)).json();
  await ask("meta", "");
  // The followed program begins again.
  sandbox.write("toy.hp", `${HP_HEAD}${hpCensuses(2, 4)}MARK 2.5\n`);
  await eventually(async () => assert.equal((await ask("totals", "")).census.time, 2e9));
  await fetch(`${base}/ui/saveconfig?config=one`, { method: "POST" });

  const questions = findQuestions();
  const views = new Set(questions.map(({ view }) => view));
  const unanswered = new Set(views);
  assert.ok(views.size > 15, `only these views were found: ${[...views]}`);
  const matcher = new Matcher();
  const problems = new Set();
  const profiles = (await openProfiles(sandbox, base)).map((profile) => [profile, base]);
  profiles.push(["", history], ["compare_runs=1-4:5-8", history]);
  for (const [profile, server] of profiles) {
    const [key] = (await ask("flame", `${profile}&side=both`, server)).nodes.key;
    for (const view of views) {
      const reply = {};
      for (const way of WAYS[view] ?? [
        /^(details|node|runs)$/.test(view) ? `key=${key}` : `find=${key}`,
      ]) {
        Object.assign(reply, await ask(view, `${profile}&${way}`, server));
      }
      if (reply.error) continue;
      unanswered.delete(view);
      for (const { type, place } of questions.filter((question) => question.view === view)) {
        for (const problem of matcher.problems(reply, type, view))
          problems.add(`${place}: ${problem}`);
      }
    }
  }
  assert.deepEqual([...unanswered], [], "views that no profile here can answer");
  assert.deepEqual([...problems, ...matcher.unseenFields()], []);
});
