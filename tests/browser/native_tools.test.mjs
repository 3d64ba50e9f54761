// The files of callgrind, massif and heaptrack in the web UI.
import path from "node:path";

import { expectLines, legend } from "./heap_parts.mjs";
import { ROOT, expectText, testLiveAndSaved } from "./support.mjs";

const seed = (name) => path.join(ROOT, "tests/fuzz/seeds/profiles", name);

testLiveAndSaved("estimated stacks come with a notice", async (open) => {
  const page = await open([seed("recursion.callgrind")], "flamegraph");
  await expectText(page.locator(".notices"), /Stacks are estimated from single calls/);
});

testLiveAndSaved("a heaptrack file opens on its heap at the peak", async (open) => {
  const page = await open([seed("leak.heaptrack")]);
  await expectLines(legend(page).getByRole("button"), ["grow 512B", "[app] 16B"]);
});
