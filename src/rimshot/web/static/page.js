import { askForToken, call } from "./api.js";
import * as views from "./views.js";

const { el, fault } = views;
const POLL_MILLISECONDS = 400;
const health = call("GET", "/health");
const fieldsOf = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => value));

// A form's newest submission owns its stage. `work` gets the fields, a way to show progress, and a signal to stop.
function handle(id, work) {
  const form = document.getElementById(id), stage = form.nextElementSibling;
  let running;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    running?.abort();
    const controller = (running = new AbortController());
    const show = (...parts) => {
      if (controller !== running) return;
      stage.replaceChildren(...parts.flat(2).filter(Boolean));
      stage.ariaBusy = false;
      stage.scrollIntoView({ block: "nearest" });
    };
    stage.ariaBusy = true;
    try {
      show(await work(fieldsOf(form), show, controller));
    } catch (error) {
      show(controller.signal.aborted ? el("p.idle", null, "Stopped.") : fault(error.message));
    }
  });
  form.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
  for (const button of form.querySelectorAll(".tries button")) {
    button.addEventListener("click", () => {
      form.reset();
      for (const [name, value] of Object.entries(button.dataset)) form.elements[name].value = value;
      form.requestSubmit();
    });
  }
}

function handleText(id, path, view, more = () => ({})) {
  handle(id, async (fields) => {
    const result = await call("POST", path, { ...fields, ...more(fields) });
    return result.error ? fault(`That cannot be judged: ${result.error}.`) : view(result, fields);
  });
}

function handleUpload(id, path, doing, view) {
  handle(id, async ({ file, ...options }, show, controller) => {
    const { signal } = controller, most = (await health).upload_bytes;
    if (file.size > most) throw new Error(`${file.name} is over the limit of ${most / 1e9} GB. Use the rimshot command for it.`);
    const label = el("p", null, "Uploading"), bar = el("progress", { ariaLabel: "Progress" }), body = new FormData();
    show(el("h2", null, file.name), label, bar, el("p.row", null, el("button", { onclick: () => controller.abort() }, "Stop")));
    body.append("file", file);
    let job = await call("POST", `${path}?${new URLSearchParams(options)}`, body, { signal, onUpload: (share) => (bar.value = share) });
    const forget = () => call("DELETE", job.url).catch(() => {});
    while (job.state === "waiting" || job.state === "running") {
      const text = job.state === "waiting" ? "Waiting for its turn" : doing;
      if (label.textContent !== text) label.textContent = text;
      bar.value = job.progress;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      if (signal.aborted) await forget();
      signal.throwIfAborted();
      job = await call("GET", job.url);
    }
    if (job.error) throw new Error(asFields(job.error));
    const remove = el("button", { onclick: () => forget().then(() => show(el("p.idle", null, "Deleted."))) }, "Delete from the server");
    return [...view(job), el("p.row", null, remove, "or it goes in an hour.")];
  });
  const input = document.querySelector(`#${id} [type=file]`), zone = input.parentElement;
  input.addEventListener("change", () => {
    if (!input.files.length) return;
    zone.querySelector("b").textContent = input.files[0].name;
    input.form.requestSubmit();
  });
  for (const type of ["dragenter", "dragleave", "drop"]) input.addEventListener(type, () => zone.classList.toggle("over", type === "dragenter"));
}

// A message that names one of the command's options is pointed to the same field here.
function asFields(message) {
  const fields = { "text-column": "Text column", "about-column": "Title column", sheet: "Sheet", encoding: "Encoding" };
  return message.replace(/--(text-column|about-column|sheet|encoding)( NAME)?/g, (_, option) => {
    document.querySelector("#score details").open = true;
    return `the field “${fields[option]}”`;
  });
}

async function showScreen() {
  const screens = [...document.querySelectorAll("[data-screen]")];
  const shown = screens.find((screen) => `#${screen.dataset.screen}` === location.hash) ?? screens[0];
  for (const screen of screens) screen.hidden = screen !== shown;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${shown.dataset.screen}` ? "page" : null;
  document.title = `${shown.querySelector("h1").textContent} · Rimshot`;
  shown.querySelector("#routes")?.replaceChildren(...(await call("GET", "/openapi.json").then(views.routes, (error) => [fault(error.message)])));
}

// Asking again for the same thing gives new ones.
let lastAsked, seed;
function nextSeed(fields) {
  const asked = JSON.stringify(fields);
  seed = asked === lastAsked ? seed + 1 : 0;
  lastAsked = asked;
  return seed;
}

handleText("detect", "/v1/detect", views.detection, () => ({ explain: true }));
handleText("knock-check", "/v1/knock/check", views.knockCheck);
handleText("knock-tell", "/v1/knock/tell", views.knockJokes, (fields) => ({ n: 3, seed: fields.name || fields.topic ? nextSeed(fields) : null }));
handleText("pun-check", "/v1/pun/check", views.punCheck);
handleText("pun-tell", "/v1/pun/tell", views.puns);
handleText("rewrite", "/v1/rewrite", views.rewriting, (fields) => ({ seed: nextSeed(fields) }));
handleText("predict", "/v1/predict", views.predictions);
handleUpload("score", "/v1/detect/table", "Scoring", views.scored);
handleUpload("listen", "/v1/listen", "Listening", views.heard);

// A file dropped beside the zone would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.target.type !== "file" && event.preventDefault());
addEventListener("hashchange", showScreen);
showScreen();
if ((await health).needs_token && !sessionStorage.token) askForToken();
