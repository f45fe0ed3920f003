import { byId, fetchPart, valuesOf } from "./dom.js";

/** @type {WeakSet<HTMLFormElement>} */
let sent = new WeakSet();
addEventListener("pageshow", () => {
  sent = new WeakSet();
});

let confirmed = false;
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement)) return;
  // A field named "method" hides the form's own property.
  if (form.getAttribute("method") !== "post") return;
  if (sent.has(form)) {
    event.preventDefault();
  } else if (submitter?.dataset.confirm && !confirmed) {
    event.preventDefault();
    ask(form, submitter);
  } else {
    sent.add(form);
    // A visitor who stops a slow request can then send the form again.
    setTimeout(() => sent.delete(form), 5000);
  }
});

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} button
 */
function ask(form, button) {
  const dialog = byId("confirm", HTMLDialogElement);
  const yes = byId("confirm-yes", HTMLButtonElement);
  byId("confirm-title", HTMLElement).textContent = `${button.textContent}?`;
  byId("confirm-text", HTMLElement).textContent = button.dataset.confirm ?? "";
  yes.textContent = button.textContent;
  yes.classList.toggle("danger", button.classList.contains("danger"));
  yes.onclick = () => {
    confirmed = true;
    form.requestSubmit(button);
    confirmed = false;
  };
  dialog.showModal();
}

/**
 * Shows the fields that go with the choices in a form.
 * @param {HTMLFormElement} form
 */
function reveal(form) {
  const values = valuesOf(form);
  for (const field of form.querySelectorAll("[data-with]")) {
    if (!(field instanceof HTMLElement)) continue;
    field.hidden = !field.dataset.is?.split(" ").includes(values.get(field.dataset.with ?? "") ?? "");
  }
}

/**
 * Shows the next runs as the trigger is typed.
 * @param {HTMLFormElement} form
 * @param {HTMLElement} preview
 */
function foretell(form, preview) {
  let latest = new AbortController();
  let timer = 0;
  let asked = "";
  async function update() {
    const body = valuesOf(form);
    for (const name of ["data", "labels", "name", "url"]) body.delete(name);
    if (asked === String(body)) return;
    asked = String(body);
    latest.abort();
    latest = new AbortController();
    const { signal } = latest;
    const fresh = await fetchPart("/schedules/preview", "preview", { method: "POST", body, signal }).catch(
      () => null,
    );
    if (!signal.aborted) preview.replaceChildren(...(fresh?.childNodes ?? ["Bide did not answer."]));
  }
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, 120);
  });
  update();
}

const schedule = document.getElementById("schedule");
if (schedule instanceof HTMLFormElement) {
  reveal(schedule);
  schedule.addEventListener("change", () => reveal(schedule));
  byId("zones", HTMLElement).append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
  const preview = document.getElementById("preview");
  if (preview) foretell(schedule, preview);
}
