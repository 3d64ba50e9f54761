import { errorText, query, queryIdentity } from "./query";
import type { Changes } from "./state";

const running = new Map<AbortController, HTMLElement>();

/**
 * Keeps a panel supplied with the answer to its latest question. Asking the same again costs
 * nothing, and asking something else cancels the stale query. A failure is shown in the panel
 * until an answer comes, and is not kept as one: the next `load` asks again.
 */
export class Feed<T> {
  private identity = "";
  private controller?: AbortController;

  constructor(
    private readonly panel: HTMLElement,
    private readonly draw: (reply: T, signal: AbortSignal) => void | Promise<void>,
  ) {}

  load(view: string, changes: Changes = {}): void {
    const identity = queryIdentity(view, changes);
    if (identity === this.identity && !this.controller?.signal.aborted) return;
    this.controller?.abort();
    this.identity = identity;
    this.controller = new AbortController();
    void this.run(view, changes, this.controller);
  }

  cancel(): void {
    this.controller?.abort();
    showFailure(this.panel, undefined);
  }

  private async run(view: string, changes: Changes, controller: AbortController): Promise<void> {
    await whileAttached(this.panel, controller, async (signal) => {
      const reply = await query<T>(view, changes, signal).catch((error: unknown) => {
        if (!signal.aborted) this.identity = "";
        throw error;
      });
      showFailure(this.panel, undefined);
      await this.draw(reply, signal);
    });
  }
}

/** Runs a panel's `work`, which is cancelled if the panel leaves the page. */
export async function whileAttached(
  panel: HTMLElement,
  controller: AbortController,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  running.set(controller, panel);
  try {
    await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) showFailure(panel, errorText(error));
  } finally {
    running.delete(controller);
  }
}

export function cancelDetachedWork(): void {
  for (const [controller, panel] of running) if (!panel.isConnected) controller.abort();
}

/** The style sheet draws the message in place of the panel's content. */
export function showFailure(panel: HTMLElement, message: string | undefined): void {
  if (message === undefined) delete panel.dataset.failure;
  else panel.dataset.failure = message;
}
