// Runs a command in a network namespace that has only loopback: `node offline.mjs node --test`.
// Other people's agents run nowhere else, so no test can reach a real service.
import { spawnSync } from "node:child_process";

const script = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
const command = ["--map-root-user", "--net", "sh", "-c", script, "offline", ...process.argv.slice(2)];
const { status, error } = spawnSync("unshare", command, { stdio: "inherit" });
if (error) throw error;
process.exit(status ?? 1);
