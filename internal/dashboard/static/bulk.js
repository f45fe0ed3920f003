import { byId, valuesOf } from "./dom.js";

const form = byId("bulk", HTMLFormElement);
const status = byId("bulk-status", HTMLElement);
const progress = byId("bulk-progress", HTMLProgressElement);
const start = byId("bulk-start", HTMLButtonElement);
const stop = byId("bulk-stop", HTMLButtonElement);

/** @param {number} n */
const callbacks = (n) => `${n.toLocaleString("en")} ${n === 1 ? "callback" : "callbacks"}`;

/**
 * A pass over the matches. It keeps its place, so that it can go on after a stop or an error.
 * @typedef {{ dryRun: boolean, cursor: string | null, matched: number, changed: number }} Pass
 */

/** @param {Pass} pass */
async function step(pass) {
  const body = valuesOf(form);
  body.set("dryRun", String(pass.dryRun));
  body.set("cursor", pass.cursor ?? "");
  const response = await fetch(form.action, { method: "POST", body });
  /** @type {{ matched: number, changed: number, nextCursor: string | null, detail?: string }} */
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  pass.cursor = answer.nextCursor;
  pass.matched += answer.matched;
  pass.changed += answer.changed;
}

/** @param {unknown} error */
const cause = (error) =>
  error instanceof Error && error.name === "Error" ? error.message : "Bide did not answer.";

/** @type {Pass} */
const count = { dryRun: true, cursor: "", matched: 0, changed: 0 };
/** @type {Pass} */
const run = { ...count, dryRun: false };

async function preview() {
  while (count.cursor !== null) {
    await step(count);
    status.textContent = `Counting… ${callbacks(count.matched)} so far.`;
  }
  status.textContent = `Found ${callbacks(count.matched)} to redeliver. Nothing has been sent yet.`;
  start.textContent = `Redeliver ${callbacks(count.matched)}`;
  start.disabled = count.matched === 0;
  progress.max = Math.max(count.matched, 1);
}

async function redeliver() {
  while (run.cursor !== null && !stop.disabled) {
    progress.value = run.matched;
    status.textContent = `Redelivering… ${run.matched.toLocaleString("en")} of ${callbacks(count.matched)}.`;
    await step(run);
  }
  progress.value = run.cursor === null ? progress.max : run.matched;
  const left = run.matched - run.changed;
  const note = left
    ? ` Left out ${callbacks(left)}: the schedule was cancelled or the endpoint deleted.`
    : "";
  return `${run.cursor === null ? "Done" : "Stopped"}. Queued ${callbacks(run.changed)} for redelivery.${note}`;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  start.hidden = true;
  progress.hidden = stop.hidden = stop.disabled = false;
  document.getElementById("bulk-sample")?.remove();
  status.textContent = await redeliver().catch((error) => `${cause(error)} Going on sends nothing twice.`);
  stop.hidden = true;
  start.hidden = run.cursor === null;
  start.textContent = "Go on";
});

stop.addEventListener("click", () => {
  stop.disabled = true;
});

preview().catch((error) => {
  status.textContent = `${cause(error)} Reload to count again.`;
});
