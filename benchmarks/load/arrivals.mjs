// A thread that posts a message at random instants: a Poisson process with the given mean gap.
// Node's timers tick in whole milliseconds, and so would send moves in clumps.
import { parentPort, workerData as meanGapMs } from "node:worker_threads";

const neverChanges = new Int32Array(new SharedArrayBuffer(4));

for (let due = performance.now(); ; due -= meanGapMs * Math.log(1 - Math.random())) {
  const wait = due - performance.now();
  if (wait > 0) Atomics.wait(neverChanges, 0, 0, wait);
  parentPort.postMessage(null);
}
