import { around, byId } from "./dom.js";
import "./forms.js";
import "./live.js";

const root = document.documentElement;

// The server writes times in the browser's zone, which it learns from this cookie.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const knowsZone = () => document.cookie.split("; ").includes(`bide_zone=${zone}`);
if (!knowsZone()) {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing over plain HTTP
  document.cookie = `bide_zone=${zone}; path=/; max-age=31536000; samesite=lax`;
  // A reload would lose what is being typed, or a secret that is shown once.
  const reloadable = document.querySelector(".app:not(:has(.editor))") && !root.hasAttribute("data-posted");
  if (reloadable && knowsZone() && root.dataset.zone !== zone) location.reload();
}

// A reload must neither send a form again nor repeat a notice.
const address = [...document.querySelectorAll("[data-address]")].at(-1)?.getAttribute("data-address");
if (address) history.replaceState(null, "", address);

document.querySelector(".sidebar [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

document.addEventListener("click", (event) => {
  const copier = around(event, "[data-copy]");
  if (copier) copy(copier);
  else if (!around(event, "a, button") && getSelection()?.isCollapsed) {
    around(event, "tr")?.querySelector("a.row")?.dispatchEvent(new MouseEvent("click", event));
  }
});

/** @param {Element} button */
async function copy(button) {
  const source = button.getAttribute("data-copy") ? button : (button.previousElementSibling ?? button);
  // Over plain HTTP a page may not write to the clipboard, so the text is selected instead.
  if (!isSecureContext) return getSelection()?.selectAllChildren(source);
  await navigator.clipboard.writeText(source.textContent ?? "");
  const toast = Object.assign(document.createElement("p"), { className: "toast", role: "status" });
  document.querySelector(".toast")?.remove();
  byId("main", HTMLElement).appendChild(toast).append("Copied.");
}

let previousKey = "";
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || around(event, "input, select, textarea, dialog"))
    return;
  if (event.key === "/") {
    event.preventDefault();
    document.getElementById("search")?.focus();
  }
  const link = document.querySelector(`[data-go="${CSS.escape(event.key)}"]`);
  if (previousKey === "g" && link instanceof HTMLElement) link.click();
  previousKey = event.key;
});

const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
document.body.append(tip);
document.addEventListener("pointermove", (event) => {
  tip.textContent = around(event, "[data-tip]")?.getAttribute("data-tip") ?? "";
  tip.hidden = !tip.textContent;
  if (tip.hidden) return;
  tip.style.left = `${Math.max(8, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${event.clientY - tip.offsetHeight - 12}px`;
});
