// Going from page to page without losing the list's place, the focus, or a menu in use.
// A page is made of regions. One is replaced unless its data-key says that it still shows the same thing.

import { all, ask, one, watch } from "./load.js";
import { attach, place, update } from "./transcript.js";

let pending;
const scrollers = () => all("#list, .sheet");
const announce = () => document.dispatchEvent(new Event("arrived"));

async function fetchPage(url, options) {
  const response = await ask(url, options);
  return { url: response.url, page: new DOMParser().parseFromString(await response.text(), "text/html") };
}

// visit takes history: "push", "replace" or "none"; the form that asked; and a body to post.
export async function visit(url, { history: mode = "push", form, body, stay } = {}) {
  pending?.abort();
  const mine = (pending = new AbortController());
  try {
    const next = await fetchPage(url, { signal: mine.signal, method: body ? "POST" : "GET", body });
    if (mode !== "none") rememberPlace();
    if (mode === "push" && next.url !== location.href) history.pushState(null, "", next.url);
    else if (mode !== "none") history.replaceState(null, "", next.url);
    show(next.page, { form });
    if (!stay && !form) one(".sheet")?.scrollTo(0, 0);
    arrive(mode === "none" ? history.state : null, form);
  } catch (error) {
    if (error.name !== "AbortError" && one("#offline").hidden) throw error;
  } finally {
    if (pending === mine) pending = undefined;
  }
}

// refresh brings the page up to date in place.
export async function refresh() {
  const url = location.href;
  const { page } = await fetchPage(url, { headers: { "Hansard-Refresh": "1" } });
  if (pending || url !== location.href) return;
  const transcript = one("#transcript", page);
  show(page, { live: true });
  await update(transcript);
  announce();
}

export function rememberPlace() {
  history.replaceState({ scroll: scrollers().map((element) => element.scrollTop), place: place() }, "");
}

export function arrive(saved, form) {
  if (saved) scrollers().forEach((element, i) => (element.scrollTop = saved.scroll[i]));
  const query = one("#search input");
  if (form !== query.form) query.value = new URLSearchParams(location.search).get("q") ?? "";
  attach(saved?.place, Boolean(form));
  announce();
}

// adopt notes what the server sent, since the browser's own copy changes as it is used.
export function adopt(element) {
  for (const region of [element, ...all("[data-region]", element)]) region.sent = region.outerHTML;
  watch(element);
  return element;
}

function show(page, options) {
  const [current, next] = [one("#page"), one("#page", page)];
  const focused = document.activeElement;
  document.title = page.title;
  one("#tabs").replaceChildren(...one("#tabs", page).children);
  current.dataset.state = next.dataset.state;
  if (current.dataset.page === next.dataset.page) merge(current, next, options);
  else current.replaceWith(adopt(next));
  if (!focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
}

const regionsOf = (parent) => all("[data-region]", parent).filter((region) => region.parentElement.closest("[data-region], #page") === parent);

function merge(current, next, options) {
  const incoming = regionsOf(next);
  for (const region of regionsOf(current)) {
    const other = incoming.find((candidate) => candidate.dataset.region === region.dataset.region);
    const sameKey = "key" in region.dataset && region.dataset.key === other.dataset.key;
    if (sameKey && regionsOf(region).length) {
      if (!options.live && one("#transcript", region)) one("#transcript", region).dataset.target = one("#transcript", other).dataset.target;
      merge(region, other, options);
    } else if (!(options.live ? inUse(region) || region.sent === other.outerHTML : sameKey || holdsMenu(region, options.form))) {
      replace(region, other, options.live || !("key" in region.dataset) && region.id === "list");
    }
  }
}

const holdsMenu = (region, form) => region.matches(".menu") && region.contains(form);

// A list that was scrolled past its first page would jump.
const inUse = (region) => region.matches(".menu, :has(.menu[open])") || (region.id === "list" && region.scrollTop > region.clientHeight);

function replace(region, other, keepScroll) {
  const top = region.scrollTop;
  region.replaceWith(adopt(other));
  if (keepScroll) other.scrollTop = top;
}
