// Send what the user does to the server, and show the screen that comes back.

import { Refusal, ask, claimDesk, unlock, wait } from "./server.js";

const SCREENS = ["home", "students", "findings", "review", "course", "groups"];

const main = document.querySelector("main");
const words = document.body.dataset;

// A choice made for privacy holds on every screen until it is taken back.
const anonymous = () => sessionStorage.anonymous === "true";

// ranking.js keeps a search over a reload. It would hide most of another list, and may be a name.
const forgetSearch = () => sessionStorage.removeItem("ranking /");

// Whether the user agrees to lose whatever a new file at this step, or else erasing, would lose.
async function agreed(step) {
  const question = await (await ask(step ? `/at-stake?step=${step}` : "/at-stake")).text();
  return !question || confirm(question);
}

// Send the forms that were changed, as one. Whether that left the page with no problem to solve.
async function applyPending() {
  const [form, ...others] = main.querySelectorAll("form[data-changed]");
  if (!form) return true;
  const body = new URLSearchParams(new FormData(form));
  for (const other of others) {
    const values = new FormData(other);
    for (const { name } of other.querySelectorAll("[name]:not([type=hidden])")) {
      body.delete(name);
      for (const value of values.getAll(name)) body.append(name, value);
    }
  }
  const shown = await show(`/settings/${form.dataset.step}`, { method: "POST", body }, "replaceState");
  // What a panel was asked for appears in that panel.
  const panel = shown && document.getElementById((others.at(-1) ?? form).dataset.stay);
  if (panel && !main.querySelector("#problem")) {
    panel.open = true;
    panel.querySelector(".roster, summary")?.focus({ preventScroll: true });
    panel.scrollIntoView();
  }
  return shown && !main.querySelector("#problem");
}

async function show(path, options, entry = options ? "pushState" : "replaceState") {
  const response = await wait(path, options);
  if (!response) return false;
  const before = main.firstElementChild?.dataset.screen;
  main.innerHTML = await response.text();
  const screen = main.firstElementChild.dataset.screen;
  if (screen !== requested()) history[entry](null, "", `#${screen}`);
  main.querySelector("[data-anonymous]")?.toggleAttribute("checked", anonymous());
  scrollTo(0, 0);
  const news = ["#problem", "h1", "[aria-current]"].map((it) => main.querySelector(it));
  if (before) news.find(Boolean).focus();
  return true;
}

function requested() {
  const name = location.hash.slice(1);
  return SCREENS.includes(name) ? name : "home";
}

// Do one thing at a time, and put any refusal beside the control that led to it.
let queue = Promise.resolve();
function act(control, job) {
  queue = queue.then(async () => {
    main.querySelector(".refusal")?.remove();
    main.setAttribute("aria-busy", true);
    try {
      await job();
    } catch (error) {
      if (!(error instanceof Refusal)) reportError(error);
      if (error.erased) await show("/screen/home").catch(reportError);
      const note = document.createElement("p");
      note.className = "caution refusal";
      note.role = "alert";
      note.textContent = error instanceof Refusal ? error.message : words.failed;
      const place = control?.isConnected && control.closest("[data-errors]");
      if (place) place.append(note);
      else main.prepend(note);
    } finally {
      main.removeAttribute("aria-busy");
    }
  });
}

// What was typed into a form is applied before any other button acts.
const actAfterPending = (control, job) => act(control, async () => (await applyPending()) && job());

async function start(step, path, options) {
  await applyPending(); // the new file may well be what mends a problem
  // From the first screen, files begin another course than the kept one that is open.
  if ("afresh" in main.firstElementChild.dataset && step !== "group") {
    await ask("/close", { method: "POST" });
  }
  if (!(await agreed(step))) return;
  forgetSearch();
  await show(path, { method: "POST", ...options });
}

// A form that does something, where the others hold settings.
async function send(form, submitter) {
  if ("leaves" in form.dataset && !(await agreed())) return;
  const resumes = "resumes" in form.dataset;
  if (!resumes) forgetSearch();
  const [place, ranking] = [scrollY, main.querySelector("student-ranking")];
  const body = new URLSearchParams(new FormData(form, submitter));
  if ((await show(form.dataset.action, { method: "POST", body })) && resumes) {
    main.querySelector("student-ranking").resume(ranking);
    scrollTo(0, place);
  }
}

const confirmed = ({ dataset }) => !dataset.confirm || confirm(dataset.confirm);

// A zone is named by its step, or else by its address, such as "join/predict".
function upload(control, zone, files) {
  act(control, async () => {
    const sizes = files.map((file) => file.size);
    if (sizes.reduce((a, b) => a + b, 0) > Number(words.limit)) throw new Refusal(words.tooLarge);
    const body = await new Blob(files).arrayBuffer().catch(() => {
      throw new Refusal(words.unreadable);
    });
    const headers = {
      "X-File-Name": files.map((file) => encodeURIComponent(file.name)).join(),
      "X-File-Sizes": sizes.slice(0, -1).map((size) => `${size},`).join(""),
    };
    if (!zone.includes("/")) return start(zone, `/file/${zone}`, { body, headers });
    await applyPending();
    if (zone.startsWith("join/") || (await agreed())) {
      await show(`/${zone}`, { method: "POST", body, headers });
    }
  });
}

async function download(button) {
  const response = await wait(`/download/${button.dataset.download}?anonymous=${anonymous()}`);
  if (!response) return;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: button.dataset.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The form reads the file again, so it is fetched only when it is opened.
async function showSettings(details) {
  if (details.querySelector("form")) return;
  const response = await wait(`/settings/${details.dataset.settings}`);
  if (response) details.insertAdjacentHTML("beforeend", await response.text());
}

async function erase() {
  if (!(await agreed())) return;
  forgetSearch();
  await ask("/erase", { method: "POST" });
  await show("/screen/home");
}

async function quit(button) {
  await ask("/quit", { method: "POST" });
  localStorage.removeItem("secret");
  forgetSearch();
  for (const control of document.querySelectorAll(".top button")) control.remove();
  const farewell = { role: "status", textContent: button.dataset.quit };
  main.replaceChildren(Object.assign(document.createElement("p"), farewell));
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const data = button?.dataset ?? {};
  if ("pick" in data) button.nextElementSibling.click();
  if (button && !confirmed(button)) return;
  if ("example" in data) act(button, () => start(data.step, `/example/${data.example}`));
  if ("back" in data) act(button, () => show(`/back/${data.back}`, { method: "POST" }));
  if ("terms" in data) actAfterPending(button, () => show(`/terms${data.terms}`, { method: "POST" }));
  if ("post" in data) act(button, () => applyPending().then(() => show(data.post, { method: "POST" })));
  if ("download" in data) actAfterPending(button, () => download(button));
  if ("toDownloads" in data) main.querySelector(".downloads button").focus();
  if ("erase" in data) act(null, erase);
  if ("quit" in data) act(null, () => quit(button));
  if ("stop" in data) ask("/stop", { method: "POST" });
  if ("switch" in data) {
    act(null, () => applyPending().then(() => location.replace(`/?lang=${data.switch}${location.hash}`)));
  }
});

main.addEventListener("input", ({ target }) => {
  target.closest("form[data-step]")?.toggleAttribute("data-changed", true);
});

main.addEventListener("studentopen", ({ target, detail }) => {
  const actions = document.getElementById("noting").content.cloneNode(true);
  for (const field of actions.querySelectorAll("[name=id]")) field.value = detail.id;
  target.querySelector("[data-actions]").replaceChildren(actions);
});

// A scale's order is sent only once it is edited. Until then, it may still be turned.
main.addEventListener("formdata", ({ target, formData }) => {
  for (const order of target.querySelectorAll("[data-order=found]")) {
    if (order.value === order.defaultValue) formData.delete(order.name);
  }
});

main.addEventListener("change", ({ target }) => {
  // A cut that was chosen for one direction would take in nearly everyone in the other.
  if ("end" in target.dataset) {
    for (const cut of target.closest("tr").querySelectorAll("[name^='cut:']")) cut.value = "";
  }
  if ("anonymous" in target.dataset) sessionStorage.anonymous = target.checked;
  if (!target.files?.length) return;
  upload(target, target.dataset.step, [...target.files]);
  target.value = ""; // so that the same file, once mended, can be chosen again
});

main.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.dataset.action) {
    if (confirmed(form)) actAfterPending(form, () => send(form, event.submitter));
    return;
  }
  form.toggleAttribute("data-changed", true);
  act(form, applyPending);
});

main.addEventListener("toggle", ({ target }) => {
  if (target.open && target.dataset.settings) act(target, () => showSettings(target));
}, true);

// A file that misses its place is ignored: the browser would leave the page to open it.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const zone = event.target.closest("[data-drop]");
    event.dataTransfer.dropEffect = zone ? "copy" : "none";
    zone?.classList.toggle("over", type === "dragover");
    if (type !== "drop" || !zone) return;
    upload(zone, zone.dataset.drop, [...event.dataTransfer.files]);
  });
}

function follow() {
  const unlocking = unlock();
  const name = requested();
  actAfterPending(null, async () => {
    const refusal = await unlocking;
    document.querySelector("[data-quit]")?.toggleAttribute("hidden", !localStorage.secret);
    await show(`/screen/${name}`);
    if (refusal instanceof Refusal) throw refusal;
  });
}

addEventListener("hashchange", follow);
act(null, claimDesk);
follow();
