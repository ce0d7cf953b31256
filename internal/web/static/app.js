// What links, forms and keys do, and the pulse that keeps a page current.

import { closeFind, find, openFind, step } from "./find.js";
import { all, ask, one } from "./load.js";
import { adopt, arrive, refresh, rememberPlace, visit } from "./navigate.js";

const pageName = () => one("#page").dataset.page;
const on = (type, selector, handle) => document.addEventListener(type, (event) => {
  const element = event.target.closest?.(selector);
  if (element) handle(element, event);
});

function debounced(delay, work) {
  let timer;
  const later = (...values) => {
    clearTimeout(timer);
    timer = setTimeout(work, delay, ...values);
  };
  return Object.assign(later, { cancel: () => clearTimeout(timer) });
}

// Links and forms

function closeMenus(except) {
  for (const menu of all(".menu[open]")) menu.open = menu.contains(except);
}

on("click", "html", (_, event) => closeMenus(event.target));

on("click", "a[href]", (link, event) => {
  const url = new URL(link.getAttribute("href"), location);
  if (link.matches("[download]")) closeMenus(null);
  if (url.origin !== location.origin || link.matches("[target], [download]") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  typed.cancel();
  visit(url, { stay: "stay" in link.dataset }).then(() => {
    if (link.matches(".row")) one("#transcript")?.focus({ preventScroll: true });
  });
});

function submit(form) {
  const fields = new URLSearchParams(new FormData(form));
  if (form.method === "post") return visit(form.action, { form, body: fields });
  const searching = form.id === "search", again = searching && pageName() === "search";
  const url = new URL(searching && !again ? "/search" : location, location);
  for (const name of ["limit", "message", "entry"]) url.searchParams.delete(name);
  for (const [name, value] of fields) value ? url.searchParams.set(name, value) : url.searchParams.delete(name);
  return visit(url, { form, history: again ? "replace" : "push" });
}

const typed = debounced(70, submit), looked = debounced(150, find);

on("submit", "form", async (form, event) => {
  event.preventDefault();
  if (form.id === "find") return step(1);
  typed.cancel();
  await submit(form);
  if (form.id === "search") move(1);
});

on("change", "[data-submit-on-change]", (form, { target }) => {
  const { since, from } = form.elements;
  if (target === since) from.value = "";
  if (target === from) since.value = "";
  submit(form);
});

on("input", "#search", (form) => typed(form));
on("input", "#find input", (input) => looked(input.value));
on("click", "[data-find]", openFind);
on("click", "#find [data-close]", closeFind);
on("click", "[data-step]", (button) => step(Number(button.dataset.step)));
on("click", "[data-about]", (button) => (button.ariaExpanded = one("main").classList.toggle("shows-about")));

on("click", "#theme", () => {
  const root = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "" : next;
  document.cookie = `hansard-theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

// Keys

function move(by) {
  const rows = all(".row"), at = rows.indexOf(document.activeElement.closest(".row") ?? one(".row[aria-current]"));
  const next = rows[Math.max(0, at + by)];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function escape({ target }) {
  const menu = one(".menu[open]");
  if (menu) {
    menu.open = false;
    one("summary", menu).focus();
  } else if (target.matches("#search input")) {
    typed.cancel();
    if (pageName() === "search" && window.navigation?.canGoBack !== false) history.back();
    target.blur();
  } else if (one("#find:not([hidden])")) closeFind();
  else if (one(".shows-about")) one("[data-about]").click();
  else if (one(".back")) one(".back").click();
  else if (pageName() === "search") keys["/"]();
}

const keys = {
  "/": () => { one("#search input").focus(); one("#search input").select(); },
  j: () => move(1),
  k: () => move(-1),
  f: () => one("#find") && openFind(),
};

function actionFor(event) {
  const { key, target } = event;
  if (key === "Escape") return escape;
  if (key === "Enter" && event.shiftKey && target.matches("#find input")) return () => step(-1);
  if (key === "ArrowDown" && target.matches("#search input, .row")) return keys.j;
  if (key === "ArrowUp" && target.matches(".row")) return keys.k;
  return target.matches("input:not([type=radio], [type=checkbox]), select") ? undefined : keys[key];
}

document.addEventListener("keydown", (event) => {
  const action = !event.ctrlKey && !event.metaKey && !event.altKey && !event.isComposing && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});

// History and the pulse

function markCurrentRow() {
  const open = one("#transcript")?.dataset.base.split("?")[0] ?? location.pathname;
  for (const row of all("#list .row")) row.ariaCurrent = row.pathname === open ? "true" : null;
}

document.addEventListener("arrived", markCurrentRow);
on("filled", "#list", markCurrentRow);
const scrolled = debounced(200, rememberPlace);
document.addEventListener("scroll", scrolled, true);
addEventListener("popstate", () => {
  scrolled.cancel();
  visit(location.href, { history: "none" });
});

// Results and charts stay as they are while they are read.
const live = ["conversations", "welcome", "memory", "settings"];

async function pulse() {
  try {
    if (document.hidden) return;
    const state = await (await ask("/pulse", { method: "POST" })).json();
    if (live.includes(pageName()) && state !== one("#page").dataset.state) await refresh();
  } catch {
    // The banner says so, and the next pulse tries again.
  } finally {
    setTimeout(pulse, one("progress") ? 200 : 700);
  }
}

adopt(one("#page"));
arrive(history.state);
pulse();
