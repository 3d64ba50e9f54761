// Node writes its CPU profile when it exits, but not when Ctrl-C kills it. This makes it exit.
const { existsSync } = require("node:fs");
const { Worker, isMainThread, workerData } = require("node:worker_threads");

function exitUnlessHandled() {
  if (process.listenerCount("SIGINT") === 1) process.exit(130);
}

if (isMainThread) {
  process.on("SIGINT", exitUnlessHandled);
  new Worker(__filename, { workerData: __filename, execArgv: [] }).unref();
} else if (workerData === __filename) {
  // A busy program never gets to its signal handlers, but the inspector can break in. This thread
  // gets no signals, so profscope tells it by a file.
  setInterval(() => {
    if (!existsSync(`${__dirname}/interrupted`)) return;
    const session = new (require("node:inspector").Session)();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: `(${exitUnlessHandled})()` });
    session.disconnect();
  }, 250);
}
