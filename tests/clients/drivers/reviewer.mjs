// A scripted model for Proctor's own reviewer.
import { sendJson, serve } from "../../support/server.mjs";

/** Points Proctor at a model that always gives `verdict`. Returns the text of each request, as they come. */
export async function useReviewer(t, scratch, verdict) {
  const requests = [];
  const origin = await serve(t, (body, response) => {
    requests.push(JSON.stringify(body.messages));
    const message = { role: "assistant", content: JSON.stringify(verdict) };
    sendJson(response, { choices: [{ message, finish_reason: "stop" }] });
  });
  scratch.configure(`[model]\nprotocol = "openai"\nname = "scripted"\nbaseUrl = "${origin}"\n`);
  return requests;
}
