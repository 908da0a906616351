// The data in `wit/` that the native host reads too. `npm run types` copies it here.
export { default as AGENTS } from "./wit/agents.json" with { type: "json" };
export { default as CHECKS } from "./wit/checks.json" with { type: "json" };
export { default as LIMITS } from "./wit/limits.json" with { type: "json" };
