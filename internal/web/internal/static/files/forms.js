// Conveniences for the forms, all of which also work without them.

const toast = document.getElementById("waiting");
let toastTimer;

function say(text, delay = 0) {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = text), delay);
}

// A form that takes a while says what it waits for, and is not sent twice.
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || form.method !== "post" || submitter?.hasAttribute("data-stays")) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  if (submitter?.dataset.waiting) say(`${submitter.dataset.waiting}…`, 400);
});

function rest() {
  say("");
  for (const form of document.forms) form.ariaBusy = null;
}
addEventListener("pageshow", rest);
addEventListener("keydown", (event) => event.key === "Escape" && rest());

document.addEventListener("htmx:sendError", () => say("Cannot reach Lipari. Is lipari serve still running?"));
document.addEventListener("htmx:responseError", (event) => say(event.detail.xhr.responseText));
document.addEventListener("htmx:afterRequest", (event) => {
  if (event.detail.successful && !document.querySelector("form[aria-busy]")) say("");
});

document.addEventListener("click", async ({ target }) => {
  const nudge = target.closest("[data-nudge]");
  if (nudge) {
    const input = nudge.parentNode.querySelector("input");
    input.stepUp(Number(nudge.dataset.nudge));
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
  const copy = target.closest("[data-copy]");
  if (copy) {
    const code = copy.previousElementSibling;
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(code.textContent);
    copy.textContent = navigator.clipboard ? "Copied" : "Selected";
  }
});

// Faults in a design are given by line, so its editor numbers them.
for (const numbers of document.querySelectorAll(".editor pre")) {
  const editor = numbers.nextElementSibling;
  const count = () => (numbers.textContent = editor.value.split("\n").map((_, i) => `${i + 1}\n`).join("") + "\n");
  editor.addEventListener("input", count);
  editor.addEventListener("scroll", () => (numbers.scrollTop = editor.scrollTop));
  count();
}
