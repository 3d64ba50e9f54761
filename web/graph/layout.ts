// Graphviz, compiled to WebAssembly, in a worker.
import { whileBusy } from "../core/busy";
import { fetchOk } from "../core/query";
import { isSavedPage, pageScriptText } from "../page/page_backend";

const GRAPH_ATTRIBUTES = { ranksep: 0.16, nodesep: 0.18, pad: 0.1, bgcolor: "transparent" };

// Follows Viz.js in the worker's script.
const WORKER_MAIN = `
const viz = Viz.instance();
onmessage = async ({ data: { dot, graphAttributes } }) => {
  try {
    postMessage({ svg: (await viz).renderString(dot, { format: "svg", graphAttributes }) });
  } catch (error) {
    postMessage({ error: String(error) });
  }
};`;

let scriptUrl: string | undefined;

async function workerScript(): Promise<string> {
  if (scriptUrl) return scriptUrl;
  const viz = isSavedPage()
    ? await pageScriptText("viz-global.js")
    : await (await fetchOk("../static/viz-global.js")).text();
  scriptUrl = URL.createObjectURL(new Blob([viz, ";", WORKER_MAIN], { type: "text/javascript" }));
  return scriptUrl;
}

export class GraphLayout {
  private idleWorker?: Worker;

  /** Aborting ends the worker, which is the only way to interrupt Graphviz. */
  layOut(dot: string, signal: AbortSignal): Promise<SVGSVGElement> {
    return whileBusy(this.render(dot, signal).then(parseSvg));
  }

  destroy(): void {
    this.idleWorker?.terminate();
  }

  private async render(dot: string, signal: AbortSignal): Promise<string> {
    const script = await workerScript();
    signal.throwIfAborted();
    const worker = this.idleWorker ?? new Worker(script);
    this.idleWorker = undefined;
    return new Promise((resolve, reject) => {
      const fail = (message: string) => {
        worker.terminate();
        reject(new Error(`The graph could not be laid out: ${message}`));
      };
      const cancel = () => fail("cancelled");
      signal.addEventListener("abort", cancel);
      worker.onerror = (event) => fail(event.message);
      worker.onmessage = ({ data }: MessageEvent<{ svg: string } | { error: string }>) => {
        signal.removeEventListener("abort", cancel);
        if ("error" in data) {
          fail(data.error);
          return;
        }
        this.idleWorker = worker;
        resolve(data.svg);
      };
      worker.postMessage({ dot, graphAttributes: GRAPH_ATTRIBUTES });
    });
  }
}

function parseSvg(text: string): SVGSVGElement {
  const root: Element = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  if (!(root instanceof SVGSVGElement) || root.querySelector("parsererror")) {
    throw new Error("Graphviz wrote a picture that cannot be read.");
  }
  return document.adoptNode(root);
}
