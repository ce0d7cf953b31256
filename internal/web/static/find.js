// Find within a conversation. The server looks, because most of a long transcript is not in the page.

import { ask, one } from "./load.js";
import { mark, partURL, place, reveal } from "./transcript.js";

let entries = [], current = 0, pending;

export function openFind() {
  one("#find").hidden = false;
  one("#find input").select();
  one("#find input").focus();
}

export function closeFind() {
  one("#find").hidden = true;
  one("#find input").value = "";
  find("");
  one("#transcript").focus();
}

export async function find(text) {
  const count = one("#find output");
  pending?.abort();
  pending = new AbortController();
  entries = [];
  mark(text ? [text] : []);
  count.value = text && "Looking…";
  if (!text) return;
  try {
    entries = await (await ask(partURL("find", { text }), { signal: pending.signal })).json();
  } catch {
    return;
  }
  if (!count.isConnected) return;
  const from = place()?.entry ?? 0;
  current = Math.max(0, entries.findIndex((entry) => entry >= from));
  if (entries.length) step(0);
  else count.value = "No match";
}

export function step(by) {
  if (!entries.length || !one("#find input").value) return;
  current = (current + by + entries.length) % entries.length;
  one("#find output").value = `${current + 1} of ${entries.length.toLocaleString("en")}`;
  reveal(entries[current]);
}
