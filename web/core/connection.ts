// What the page knows of its server, from one request to the next.

export const connection = {
  /** Goes with each request, so that a restarted server refuses IDs that it gave to others. */
  serverId: "",
  /** A request got no answer, so something on screen is missing or old. */
  hasLostReply: false,
};
