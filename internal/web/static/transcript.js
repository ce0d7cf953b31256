// The transcript holds an element for every chunk of messages, but the messages only of those near the screen.

import { all, fragment, one, unfold } from "./load.js";

let pane, observer, words = [];
const chunkOf = (entry) => pane.children[Math.floor(entry / pane.dataset.chunkSize)];
const entryOf = (message) => Number(message.id.slice(1));
const top = (element) => element.getBoundingClientRect().top - pane.getBoundingClientRect().top;
const atEnd = () => pane.scrollHeight - pane.scrollTop - pane.clientHeight < 48;

export function partURL(part, parameters) {
  const url = new URL(pane.dataset.base, location);
  url.pathname += "/" + part;
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  return url;
}

// attach takes over the page's transcript, if it has one, and goes to the saved place or else to the page's target.
export async function attach(saved, stay) {
  const found = one("#transcript"), fresh = found !== pane;
  if (fresh) {
    observer?.disconnect();
    pane = found;
    if (!pane) return;
    all(".message", pane).forEach((message) => (message.sent = message.outerHTML));
    observer = new IntersectionObserver(nearOrFar, { root: pane, rootMargin: "1500px 0px" });
    pane.addEventListener("filled", paint);
    estimateHeights();
  }
  if (!pane || (stay && !fresh)) return;
  const entry = saved?.entry ?? Number(pane.dataset.target);
  words = new URLSearchParams(location.search).getAll("mark");
  if (fresh && entry >= 0) chunkOf(entry)?.scrollIntoView();
  if (fresh) for (const chunk of pane.children) observer.observe(chunk);
  if (saved) await restore(saved);
  else if (entry >= 0) await reveal(entry);
  paint();
}

// Browsers lay out nothing much taller than this.
const tallestPage = 12_000_000;

function estimateHeights() {
  const sample = one(".loaded:not(:last-child)", pane);
  if (sample) pane.style.setProperty("--chunk-height", Math.max(40, Math.min(sample.offsetHeight, tallestPage / pane.children.length)) + "px");
}

function nearOrFar(entries) {
  for (const { target: chunk, isIntersecting } of entries) {
    chunk.near = isIntersecting;
    // Dragging the scroll bar passes many chunks that nobody stays to see.
    if (isIntersecting) setTimeout(() => chunk.near && need(chunk).then(() => chunk.near || release(chunk), () => {}), 30);
    else release(chunk);
  }
}

function need(chunk) {
  if (!chunk || chunk.matches(".loaded")) return Promise.resolve();
  return (chunk.loading ??= fill(chunk).finally(() => (chunk.loading = undefined)));
}

function release(chunk) {
  if (!chunk.matches(".loaded") || one("details[open]", chunk)) return;
  chunk.style.height = chunk.getBoundingClientRect().height + "px";
  chunk.classList.remove("loaded");
  chunk.replaceChildren();
}

// fill leaves alone the messages that have not changed, with whatever was opened or selected in them.
async function fill(chunk) {
  const number = Array.prototype.indexOf.call(pane.children, chunk);
  if (number < 0) return;
  const messages = [...(await fragment(partURL("chunk", { chunk: number }))).children];
  if (!chunk.isConnected) return;
  steadily(() => {
    messages.forEach((message, i) => {
      const old = chunk.children[i];
      message.sent = message.outerHTML;
      if (!old) chunk.append(message);
      else if (old.sent !== message.sent) old.replaceWith(message);
    });
    while (chunk.children.length > messages.length) chunk.lastChild.remove();
    chunk.classList.add("loaded");
    chunk.style.height = "";
  });
  paint();
}

const firstInView = () => all(".message", pane).find((message) => message.offsetHeight && top(message) + message.offsetHeight > 0 && top(message) < pane.clientHeight);

// steadily changes heights without moving what is being read. Not every browser does that by itself.
function steadily(change) {
  const following = pane.scrollTop > 0 && atEnd();
  const message = firstInView(), anchor = message ?? chunkInView();
  // Within a chunk that has yet to load, the place is a fraction of its height.
  const fraction = message ? 0 : Math.max(0, -top(anchor) / anchor.offsetHeight);
  const position = () => top(anchor) + fraction * anchor.offsetHeight;
  const before = position();
  change();
  if (following) pane.scrollTop = pane.scrollHeight;
  else if (anchor.isConnected && Math.abs(position() - before) >= 1) pane.scrollTop += position() - before;
}

const chunkInView = () => [...pane.children].find((chunk) => top(chunk) + chunk.offsetHeight > 0) ?? pane;

export function place() {
  const message = pane?.isConnected && firstInView();
  return message ? { entry: entryOf(message), offset: top(message) } : undefined;
}

async function restore({ entry, offset }) {
  await need(chunkOf(entry));
  const message = one("#e" + entry);
  if (message) pane.scrollTop += top(message) - offset;
}

// update takes in a newer state of the conversation, and follows it if its end was in view.
export async function update(next) {
  if (!next || next === one("#transcript")) return next && attach();
  if (next.dataset.revisions === pane.dataset.revisions) return;
  const mine = pane, following = atEnd();
  pane.dataset.revisions = next.dataset.revisions;
  while (pane.children.length > next.children.length) pane.lastElementChild.remove();
  const added = [...next.children].slice(pane.children.length);
  if (following && added.length === 1) added[0].classList.add("loaded");
  pane.append(...added);
  await Promise.all(all(".loaded", pane).map(fill));
  if (pane !== mine) return;
  added.forEach((chunk) => observer.observe(chunk));
  if (following) pane.scrollTop = pane.scrollHeight;
}

// reveal goes to a message, and opens whatever hides the marked words. A result is shown with its call.
export async function reveal(entry) {
  const mine = pane;
  if (!chunkOf(entry)?.near) chunkOf(entry)?.scrollIntoView();
  await need(chunkOf(entry));
  const message = pane === mine && one("#e" + entry);
  if (!message) return;
  const answered = JSON.parse(message.dataset.answers ?? "[]");
  if (answered.length && !callBefore(answered[0], entry)) await need(chunkOf(entry).previousElementSibling);
  const calls = answered.map((id) => callBefore(id, entry)).filter(Boolean);
  const folds = [...calls, ...all("details", message)];
  if (words.length) await Promise.all(folds.map(unfold));
  for (const fold of folds) fold.open ||= rangesIn(one(".body", fold)).length > 0;
  const target = folds.find((fold) => fold.open && rangesIn(fold).length) ?? calls[0] ?? message;
  all(".target", pane).forEach((element) => element.classList.remove("target"));
  target.classList.add("target");
  paint();
  bringIntoView(target);
}

const callBefore = (id, entry) => all(".tool_call", pane).findLast((call) => call.dataset.call === id && entryOf(call.closest(".message")) <= entry);

function bringIntoView(target) {
  pane.scrollTop += top(target) - 80;
  const [match] = rangesIn(target.open ? one(".body", target) : target);
  if (!match) return;
  const box = match.startContainer.parentElement.closest(".code");
  if (box) box.scrollTop += top(match) - top(box) - box.clientHeight / 2;
  if (top(match) > pane.clientHeight - 60) pane.scrollTop += top(match) - pane.clientHeight / 2;
}

export function mark(texts) {
  words = texts;
  paint();
}

function paint() {
  const ranges = words.length && pane ? all(".message", pane).flatMap(rangesIn) : [];
  CSS.highlights?.set("found", new Highlight(...ranges));
}

const mostRanges = 200;

// rangesIn finds the marked words in an element, even where colouring has split them.
function rangesIn(element) {
  if (!words.length) return [];
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+")).join("|"), "giu");
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), ranges = [];
  let start = 0, node = walker.nextNode();
  const seek = (offset) => {
    while (offset > start + node.length) [start, node] = [start + node.length, walker.nextNode()];
    return [node, offset - start];
  };
  for (const match of element.textContent.matchAll(pattern)) {
    const range = new Range(), [first, next] = seek(match.index + 1);
    range.setStart(first, next - 1);
    range.setEnd(...seek(match.index + match[0].length));
    if (ranges.push(range) === mostRanges) break;
  }
  return ranges;
}
