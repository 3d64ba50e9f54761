// Counts the work in flight, for the progress line, screen readers and live updates.

let pending = 0;
let waiting: (() => void)[] = [];

export async function whileBusy<T>(work: Promise<T>): Promise<T> {
  pending++;
  document.body.ariaBusy = "true";
  try {
    return await work;
  } finally {
    // Later, so that whatever follows from the result has begun.
    setTimeout(finishOne);
  }
}

/** Lets the browser handle input before the caller goes on. */
export function nextTask(delayMs = 0): Promise<void> {
  return whileBusy(new Promise((resolve) => setTimeout(resolve, delayMs)));
}

export function untilIdle(): Promise<void> {
  return pending === 0 ? Promise.resolve() : new Promise((resolve) => waiting.push(resolve));
}

function finishOne(): void {
  if (--pending > 0) return;
  document.body.ariaBusy = "false";
  for (const resolve of waiting) resolve();
  waiting = [];
}
