// Node writes its CPU profile when it exits, but not when Ctrl-C kills it. This makes it exit.
const { existsSync } = require("node:fs");
const { Worker, isMainThread, workerData } = require("node:worker_threads");

const WHILE_BUSY = "profscope:interrupt";

function exitUnlessHandled() {
  if (process.listenerCount("SIGINT") === 1) process.exit(130);
}

// If the program has handlers, they must find themselves alone: some packages, such as
// signal-exit, do nothing while another one listens.
function onInterrupt() {
  exitUnlessHandled();
  process.off("SIGINT", onInterrupt);
  process.off(WHILE_BUSY, exitUnlessHandled);
}

function listenIfNobodyDoes(event) {
  if (event === "SIGINT" && process.listenerCount(event) === 0) process.on(event, onInterrupt);
}

if (isMainThread) {
  process.on("SIGINT", onInterrupt);
  process.on("removeListener", listenIfNobodyDoes);
  process.on(WHILE_BUSY, exitUnlessHandled);
  new Worker(__filename, { workerData: __filename, execArgv: [] }).unref();
} else if (workerData === __filename) {
  // A busy program never gets to its signal handlers, but the inspector can break in. This thread
  // gets no signals, so profscope tells it by a file.
  setInterval(() => {
    if (!existsSync(`${__dirname}/interrupted`)) return;
    const session = new (require("node:inspector").Session)();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: `process.emit("${WHILE_BUSY}")` });
    session.disconnect();
  }, 250);
}
