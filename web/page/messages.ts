// What a saved page and its worker say to each other. Each request gets one reply, in order.

export interface OpenRequest {
  kind: "open";
  engine: string;
  profile: string;
  excerpts: string;
  options: string;
}

export type WorkerRequest = OpenRequest | { kind: "view"; view: string; parameters: string };

export type WorkerReply = { value: unknown } | { error: string };
