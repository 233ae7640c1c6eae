// The form: it sends the text to the server, reports how that went, and offers the downloads.

import { download } from "./download.js";
import { showTrees } from "./trees.js";
import { wordRows } from "./words.js";

/** How long an answer may take before the page says that it is still waiting. */
const PATIENCE_MS = 5000;
/** The status with which the server doubts that the text is in the default model's language. */
const OTHER_LANGUAGE = 422;
const RAW_INPUTS = ["text", "lines"];

const element = (id) => document.getElementById(id);

/** The answer of `/models`, once it has arrived. */
let catalogue;
/** The sentences on show, as the server described them. */
let shown = [];
/** The controller of the request under way. */
let pending;
/** What the Input menu said before pasted CoNLL-U changed it. */
let inputBeforePaste;

function tell(message, failed = false) {
  element("status").textContent = message;
  element("status").classList.toggle("error", failed);
}

/** A message of the server, without the name of the parameter that holds the text. */
const forThePage = (message) => message.replace(/^line (\d+) of `data`/, "Line $1");

/** Asks the server, and throws an error worded for the user if no result comes. */
async function ask(route, parameters, signal) {
  // As a blob, a value keeps its line ends and takes no more bytes than its UTF-8.
  const body = new FormData();
  for (const [name, value] of Object.entries(parameters)) body.append(name, new Blob([value]));
  let response, text;
  try {
    response = await fetch(route, route === "models" ? { signal } : { method: "POST", body, signal });
    text = await response.text();
  } catch {
    throw new Error("The server does not answer. Check that dyparse serve is running, and try again.");
  }
  if (response.ok) return JSON.parse(text);
  if (response.status === 413) throw new Error("The text is too long for this server. Parse it in parts.");
  if (!response.headers.get("Content-Type")?.startsWith("text/plain")) {
    throw new Error(`The server answered with status ${response.status}. Try again.`);
  }
  throw new Error(forThePage(text.trim()), { cause: response.status });
}

/** Asks `/process`. Text in another language than the model's gets its trees too, with a warning. */
async function annotate({ model, ...parameters }, signal) {
  const named = () => ask("process", { model, ...parameters }, signal);
  if (model !== catalogue.default_model) return named();
  try {
    // The server checks the language only if no model is named. It may have another default by now.
    const answer = await ask("process", parameters, signal);
    return answer.model === model ? answer : named();
  } catch (error) {
    if (error.cause !== OTHER_LANGUAGE) throw error;
    const answer = await named();
    answer.warnings.unshift(
      "The text does not look like English, so these trees will be wrong. " +
        "Start dyparse serve with -m and a model for its language.",
    );
    return answer;
  }
}

/** Runs an action that can be cancelled, in place of the one under way, and shows why if it fails. */
async function attempt(action) {
  pending?.abort();
  const controller = (pending = new AbortController());
  const reminder = setTimeout(() => {
    if (!controller.signal.aborted) tell("Still waiting for the server. Cancel stops the request.");
  }, PATIENCE_MS);
  element("cancel").hidden = false;
  try {
    await action(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) tell(error.message, true);
  } finally {
    clearTimeout(reminder);
    if (pending === controller) element("cancel").hidden = true;
  }
}

async function loadModels(signal) {
  catalogue = await ask("models", {}, signal);
  element("model").replaceChildren(...Object.keys(catalogue.models).map((name) => new Option(name, name)));
  element("model").value = catalogue.default_model;
  offerInputs();
}

/** Offers the inputs that the chosen model can read. */
function offerInputs() {
  const tokenizes = catalogue?.models[element("model").value].includes("tokenizer") ?? true;
  const input = element("input");
  for (const option of input.options) option.disabled = !tokenizes && RAW_INPUTS.includes(option.value);
  if (input.selectedOptions[0].disabled) input.value = "conllu";
  element("anew-choice").hidden = input.value !== "conllu";
}

/** Sets the Input menu to CoNLL-U while the box holds CoNLL-U, and back afterwards. */
function followText() {
  const input = element("input");
  const isConllu = /^1(\t[^\t\n]*){9}/m.test(element("text").value);
  if (isConllu && input.value !== "conllu") {
    [inputBeforePaste, input.value] = [input.value, "conllu"];
  } else if (!isConllu && inputBeforePaste) {
    [inputBeforePaste, input.value] = [undefined, inputBeforePaste];
  }
  offerInputs();
}

/** The parameters of `/process` for the form, and a note on what they leave as it was given. */
function request() {
  const [model, input] = [element("model").value, element("input").value];
  let data = element("text").value;
  let steps = catalogue.models[model];
  let note = "";
  if (input === "conllu") {
    if (!data.includes("\t")) {
      throw new Error("This is not CoNLL-U, which has tabs between its columns. For other text, change the Input menu.");
    }
    data += "\n\n";
    const rows = element("anew").checked ? [] : wordRows(data);
    const given = (...columns) => rows.some((row) => columns.some((name) => row[name]));
    if (given("head")) {
      steps = [];
      note = "The annotation is shown as given; “Parse anew” replaces it with the model's.";
    } else if (given("lemma", "upos", "xpos", "feats")) {
      steps = steps.filter((step) => step !== "tagger");
      note = "Tags and lemmas are shown as given; “Parse anew” replaces them with the model's.";
    }
  }
  const parameters = { data, model, input, output: "page" };
  if (steps.includes("tagger")) parameters.tagger = "";
  if (steps.includes("parser")) parameters.parser = catalogue.confidence.includes(model) ? "confidence" : "";
  return { parameters, note };
}

/** Replaces the trees only when the new ones have arrived, so that a failure leaves them on show. */
async function parse(signal) {
  tell("Parsing…");
  if (!catalogue) await loadModels(signal);
  const { parameters, note } = request();
  const { result, warnings } = await annotate(parameters, signal);
  shown = result.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  showTrees(shown);
  element("downloads").hidden = element("zoom").hidden = shown.length === 0;
  element("legend").hidden = !shown.some(({ shapes }) => shapes.includes('class="confidence">'));
  element("graph-legend").hidden = !shown.some(({ shapes }) => shapes.includes('class="enhanced">'));
  const count = `${shown.length.toLocaleString("en")} ${shown.length === 1 ? "sentence" : "sentences"}.`;
  const hint = shown.length ? " Select a word for its lemma, features and head." : "";
  tell([count + hint, note].filter(Boolean).join("\n"));
  element("warnings").textContent = warnings.map(forThePage).join("\n");
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(parse);
});
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element("parse").click();
});
element("text").addEventListener("input", followText);
element("model").addEventListener("change", offerInputs);
element("input").addEventListener("change", () => {
  inputBeforePaste = undefined;
  offerInputs();
});
element("anew").addEventListener("change", () => element("text").value && attempt(parse));
element("cancel").addEventListener("click", () => {
  pending.abort();
  tell("Cancelled.");
  element("parse").focus();
});
for (const button of element("downloads").children) {
  button.addEventListener("click", () => download(shown, button.value));
}

attempt(async (signal) => {
  await loadModels(signal);
  tell("");
});
