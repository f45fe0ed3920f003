import { byId, fetchPart } from "./dom.js";

/** A part that is slow to make is asked for less often, so that an open tab never burdens the server. */
const restPerWork = 30;

/**
 * Reports whether replacing a part would take something from under the visitor's hands.
 * @param {HTMLElement} part
 */
function inUse(part) {
  const selection = getSelection();
  const selected = selection && !selection.isCollapsed && selection.containsNode(part, true);
  const scrolled = [...part.querySelectorAll("pre")].some((text) => text.scrollTop > 0);
  return selected || scrolled || part.querySelector(":active") || document.querySelector("dialog[open]");
}

/**
 * Replaces what a part shows, and keeps the keyboard's place in it.
 * @param {HTMLElement} part
 * @param {HTMLElement} fresh
 */
function replace(part, fresh) {
  const focused = part.contains(document.activeElement) ? document.activeElement : null;
  part.replaceChildren(...fresh.childNodes);
  if (!focused) return;
  const same = [...part.querySelectorAll(focused.localName)].find((element) =>
    ["href", "formaction", "data-copy"].every(
      (name) => element.getAttribute(name) === focused.getAttribute(name),
    ),
  );
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function untilVisible() {
  while (document.hidden) {
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

/** @param {HTMLElement} part */
async function follow(part) {
  let every = Number(part.dataset.every);
  let rest = part.hasAttribute("data-lazy") ? 0 : every;
  for (;;) {
    await sleep(rest);
    await untilVisible();
    const started = performance.now();
    const fresh = await fetchPart(part.dataset.live ?? "", part.id).catch(() => undefined);
    byId("stale", HTMLElement).hidden = fresh !== undefined;
    every = Number(fresh?.dataset.every ?? every);
    rest = Math.max(every, Math.min((performance.now() - started) * restPerWork, 60_000));
    if (fresh && fresh.innerHTML !== part.innerHTML && !inUse(part)) replace(part, fresh);
  }
}

for (const part of document.querySelectorAll("[data-live]")) {
  if (part instanceof HTMLElement) follow(part);
}
