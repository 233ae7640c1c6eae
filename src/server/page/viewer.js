// The server draws and escapes everything; this only asks for it and puts it in place.

const element = (id) => document.getElementById(id);
const form = document.querySelector("form");
const MEDIA_TYPES = { conllu: "text/plain", svg: "image/svg+xml" };

let catalogue;
/** The parameters of the trees on show. */
let shown;

async function ask(route, parameters) {
  const response = await fetch(route, { method: "POST", body: new URLSearchParams(parameters) });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

function tell(message, failed = false) {
  element("status").textContent = message;
  element("status").classList.toggle("error", failed);
}

/** Runs an action, and shows why if it fails. */
const attempt = (action) => action().catch((error) => tell(error.message, true));

function offerInputs() {
  const tokenizes = catalogue.models[element("model").value].includes("tokenizer");
  const input = element("input");
  for (const option of input.options) {
    option.disabled = !tokenizes && ["text", "lines"].includes(option.value);
  }
  if (input.selectedOptions[0].disabled) input.value = "conllu";
}

function parameters() {
  const model = element("model").value;
  const steps = catalogue.models[model];
  return {
    data: element("text").value,
    model,
    input: element("input").value,
    ...(steps.includes("tagger") && { tagger: "" }),
    ...(steps.includes("parser") && { parser: catalogue.confidence.includes(model) ? "confidence" : "" }),
  };
}

async function parse() {
  const asked = parameters();
  element("trees").replaceChildren();
  element("downloads").hidden = true;
  tell("Parsing…");
  const { result, warnings } = await ask("process", { ...asked, output: "html" });
  const figures = new DOMParser().parseFromString(result, "text/html").querySelectorAll("figure");
  for (const figure of figures) element("trees").append(figure);
  shown = asked;
  element("downloads").hidden = figures.length === 0;
  const count = `${figures.length} ${figures.length === 1 ? "sentence" : "sentences"}.`;
  const hint = figures.length ? " Point at a word for its lemma and features." : "";
  tell([count + hint, ...warnings].join("\n"));
}

async function download(output) {
  const { result } = await ask("process", { ...shown, output });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([result], { type: MEDIA_TYPES[output] }));
  link.download = `dyparse.${output}`;
  link.click();
  URL.revokeObjectURL(link.href);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  element("parse").disabled = true;
  await attempt(parse);
  element("parse").disabled = false;
});
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("parse").click();
});
element("model").addEventListener("change", offerInputs);
for (const button of element("downloads").children) {
  button.addEventListener("click", () => attempt(() => download(button.value)));
}

attempt(async () => {
  catalogue = await ask("models");
  for (const name of Object.keys(catalogue.models)) element("model").add(new Option(name, name));
  element("model").value = catalogue.default_model;
  offerInputs();
  element("parse").disabled = false;
});
