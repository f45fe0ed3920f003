/**
 * Returns an element that the page is known to have.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no #${id}.`);
  return element;
}

/**
 * Returns the nearest match around an event's target.
 * @param {Event} event
 * @param {string} selector
 */
export function around(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * Returns a form's values as the browser would post them.
 * @param {HTMLFormElement} form
 */
export function valuesOf(form) {
  return new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

/**
 * Fetches a page, and returns its element with an id. If the page has none, as when the session
 * has ended or what it showed is gone, it loads the whole page again, which says so.
 * @param {string} url
 * @param {string} id
 * @param {RequestInit} [init]
 */
export async function fetchPart(url, id, init) {
  const response = await fetch(url, init);
  const part = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(id);
  if (!part && !response.ok && response.status !== 404) throw new Error(`Bide answered ${response.status}.`);
  if (!part) location.reload();
  return part;
}
