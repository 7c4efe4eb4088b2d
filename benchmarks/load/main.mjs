// Reads a plan as JSON on standard input, and prints what it measured. Linux and loopback only.
// The targets take turns in short slices, so that noise on the machine hits all alike.
import { json } from "node:stream/consumers";
import { echoTable, milliganTable, peerTable } from "./tables.mjs";
import { Target } from "./target.mjs";

const GIVE_UP_MS = 600_000;
setTimeout(() => {
  throw new Error("the run took more than ten minutes");
}, GIVE_UP_MS);

const plan = await json(process.stdin);

async function opener(kind) {
  if (kind === "echo") return echoTable;
  if (kind === "milligan") return milliganTable;
  const { drivers } = await import(plan.peer_drivers);
  return (options) => peerTable({ ...options, driver: drivers[kind] });
}

const targets = plan.targets.map((target) => new Target(target));
process.on("exit", () => targets.forEach((target) => target.release()));
const emptyKiB = targets.map((target) => target.residentKiB());
for (const target of targets) await target.open(await opener(target.plan.kind));
for (let round = 0; round <= plan.rounds; round++) {
  for (const target of targets) {
    await target.play(plan.interval_ms, plan.slice_ms, { record: round > 0 });
  }
}

const reports = {};
for (const [index, target] of targets.entries()) {
  reports[target.plan.name] = {
    ...target.report(),
    kib_each: (target.residentKiB() - emptyKiB[index]) / target.seats.length,
    reconnects: [],
  };
}
for (let round = 0; round < plan.reconnects; round++) {
  for (const target of targets) reports[target.plan.name].reconnects.push(await target.reconnect());
}
process.stdout.write(JSON.stringify(reports), () => process.exit(0));
