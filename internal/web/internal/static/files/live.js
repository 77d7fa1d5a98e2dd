// Keeps a run's page up to date. The server draws everything; this only puts it in place.

const maxLines = 2000;
const replayInterval = 450;
const retryInterval = 1000;
const lost = "The connection to Lipari is lost. Trying again…";
const run = document.getElementById("run");
const byId = (id) => document.getElementById(id);
let source, visiting, playing;

// Changing nodes in place, rather than replacing them, keeps focus, scrolling and animations.
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const olds = [...old.childNodes];
  const freshes = [...fresh.childNodes];
  freshes.forEach((node, i) => (olds[i] ? morph(olds[i], node) : old.append(node)));
  olds.slice(freshes.length).forEach((node) => node.remove());
}

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

function mark() {
  for (const link of run.querySelectorAll(".step, .bar")) link.ariaCurrent = link.dataset.step === run.dataset.step ? "true" : null;
  byId("play")?.classList.toggle("playing", Boolean(playing));
  document.title = `${run.querySelector("h1").textContent} · Lipari`;
}

const atEnd = (log) => log.scrollHeight - log.scrollTop - log.clientHeight < 40;

// Lines are added in batches, since each look at the scroll position costs a layout.
const arrived = [];
function addLines() {
  const log = byId("log");
  const following = atEnd(log);
  log.append(parse(arrived.splice(0).slice(-maxLines).join("")));
  while (following && log.childElementCount > maxLines) log.firstElementChild.remove();
  if (following) log.scrollTop = log.scrollHeight;
}

function disconnect() {
  source?.close();
  arrived.length = 0;
}

function connect() {
  disconnect();
  mark();
  if (!run.dataset.stream || document.hidden) return;
  source = new EventSource(run.dataset.stream);
  source.addEventListener("line", ({ data }) => arrived.push(data) === 1 && setTimeout(addLines, 30));
  source.addEventListener("part", ({ data }) => {
    const part = parse(data).firstElementChild;
    morph(byId(part.id), part);
    mark();
  });
  source.addEventListener("end", () => {
    source.close();
    visit();
  });
  source.onopen = () => (byId("waiting").textContent = "");
  source.onerror = () => {
    byId("waiting").textContent = lost;
    if (source.readyState === EventSource.CLOSED) setTimeout(visit, retryInterval);
  };
}

// visit shows the page again with a changed query.
async function visit(changes = "") {
  const url = new URL(location);
  new URLSearchParams(changes).forEach((value, name) => url.searchParams.set(name, value));
  history.replaceState(null, "", url);
  visiting?.abort();
  const { signal } = (visiting = new AbortController());
  const html = await fetch(url, { signal }).then((response) => (response.status < 500 ? response.text() : null)).catch(() => null);
  if (signal.aborted) return;
  // Another controller may answer next time, or the store be back.
  byId("waiting").textContent = html === null ? lost : "";
  if (html === null) return void setTimeout(() => signal.aborted || visit(), retryInterval);
  const fresh = parse(html).getElementById("run");
  if (!fresh) return location.reload();
  const following = changes || atEnd(byId("log"));
  morph(run, fresh);
  if (following) byId("log").scrollTop = byId("log").scrollHeight;
  const slider = byId("replay")?.moment;
  if (slider && !slider.matches(":active")) slider.value = slider.defaultValue;
  connect();
}

async function play() {
  const slider = byId("replay").moment;
  const turn = (playing = Symbol());
  for (let at = slider.value === slider.max ? 0 : Number(slider.value) + 1; playing === turn && at <= slider.max; at++) {
    await Promise.all([visit(`moment=${at}`), new Promise((resolve) => setTimeout(resolve, replayInterval))]);
  }
  if (playing === turn) pause();
}

function pause() {
  playing = null;
  mark();
}

run.addEventListener("click", async (event) => {
  if (event.target.closest("#play")) return playing ? pause() : play();
  const link = event.target.closest('a[href^="?"]');
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  pause();
  await visit(link.getAttribute("href"));
  if (link.dataset.step) byId("console").scrollIntoView({ block: "nearest" });
});

run.addEventListener("input", ({ target }) => {
  pause();
  visit(`moment=${target.value}`);
});

// A browser has few connections to one server, so a tab out of sight gives its own up.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) disconnect();
  else if (run.dataset.stream) visit();
});

byId("log").scrollTop = byId("log").scrollHeight;
connect();
