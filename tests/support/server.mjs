// The HTTP side of a scripted model.
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";

/**
 * Serves on loopback until the test `t` ends, and returns the origin.
 * `answer(body, response, request)` gets each request's parsed JSON, or `undefined` if it has no body.
 */
export async function serve(t, answer) {
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    await answer(body ? JSON.parse(body) : undefined, response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export function sendJson(response, value, status = 200) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
}

/** Sends server-sent events. A string is sent as it is, and an object's `type` names its event. */
export function sendEvents(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    if (event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}
