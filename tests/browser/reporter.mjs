// A reporter for node:test that prints the failures, then the counts.
import { inspect } from "node:util";

export default async function* report(events) {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  const said = [];
  for await (const { type, data } of events) {
    if (type === "test:stderr") said.push(data.message);
    if (type === "test:pass" && data.details.type !== "suite") {
      counts[data.skip ? "skipped" : "passed"]++;
    }
    if (type === "test:fail") {
      counts.failed++;
      const { error } = data.details;
      yield `FAILED: ${data.name} (${data.file})\n${inspect(error.cause ?? error)}\n\n`;
    }
  }
  if (counts.failed) yield said.join("");
  yield `browser: ${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped\n`;
}
