// Results as elements. Nothing here parses markup, so whatever a user typed stays text.

import { local } from "./api.js";

export function el(name, properties, ...children) {
  const [tag, ...classes] = name.split("."), { share, ...rest } = properties ?? {};
  const element = Object.assign(document.createElement(tag), rest);
  element.classList.add(...classes);
  if (share !== undefined) element.style.setProperty("--share", share);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const fault = (message) => el("p.fault", { role: "alert" }, message);
const note = (text) => el("p.faint", null, text);
const said = (...parts) => el("p.said", null, ...parts);
const bill = (items, show, none) => (items.length ? el("ol.bill", null, items.map((item) => el("li", null, show(item)))) : note(none));
const meter = (label, share, figure, kind = "plain") => el(`div.meter.${kind}`, { share }, el("span", null, label), el("b", null, figure));
const rating = (label, value, most) => value !== null && meter(label, value / most, value.toFixed(most > 1 ? 1 : 2) + (most > 1 ? ` of ${most}` : ""));
const verdict = (kind, title, score, advice = "") =>
  el(`div.verdict.${kind}`, null, el("div.dial", { share: score }), el("div", null, el("h2", null, title), el("small", null, `Score ${score.toFixed(2)}. ${advice}`)));

function marked(text, words, flags = "") {
  const patterns = words.filter(Boolean).sort((a, b) => b.length - a.length).map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  if (!patterns.length) return [text];
  const parts = text.split(new RegExp(`(?<![\\p{L}\\p{N}])(${patterns.join("|")})(?![\\p{L}\\p{N}])`, `u${flags}`));
  return parts.map((part, at) => (at % 2 ? el("mark", null, part) : part));
}

const VERDICTS = { joke: ["Joke", "Confident enough to act on."], unsure: ["Unsure", "One for a person to review."], serious: ["Serious", "Safe to leave alone."] };

export function detection(result, { text }) {
  const [title, advice] = VERDICTS[result.verdict];
  return [
    verdict(result.verdict, title, result.score, advice),
    result.passage && note("The passage that is likeliest a joke:"),
    said(marked(result.passage ?? text, result.highlights)),
    result.reasons.length && el("ul.reasons", null, result.reasons.map((reason) => el("li", null, reason))),
    el("div.meters", null, rating("Funny", result.humor_rating, 5), rating("Offensive", result.offense_rating, 5), rating("At odds with the title", result.incongruity, 1), rating("Personal in tone", result.subjectivity, 1)),
  ];
}

export const knockCheck = (result, { text }) => [
  verdict(result.is_joke ? "joke" : "serious", result.is_joke ? "A joke" : "No joke", result.score),
  said(marked(text, [result.name], "i")),
  el("p", null, result.reason),
  result.readings.length && note(`Sounds like: ${result.readings.join(", ")}`),
];

export const knockJokes = (jokes) =>
  bill(jokes, (joke) => [el("small", null, `Knock, knock. Who's there? ${joke.name}. ${joke.name} who?`), said(marked(joke.punchline, [joke.name], "i")), el("small", null, `Heard as: ${joke.heard}`)], "Nobody at the door: that gives no good joke that is fit for children. Try another name or topic.");

export const punCheck = (result, { text }) => [
  verdict(result.is_pun ? "joke" : "serious", result.is_pun ? "A pun" : "No pun", result.score),
  said(marked(text, [result.word], "i")),
  result.kind && el("p", null, result.kind === "sound-alike" ? `“${result.word}” sounds like “${result.readings[0]}”.` : `“${result.word}” has two meanings: ${result.readings.join(" and ")}.`),
];

export const puns = (found, { word }) =>
  bill(found, (pun) => [said(marked(pun.text, [word.trim()], "i")), el("small", null, pun.reading)], "No familiar phrase sounds enough like that. Try a shorter word.");

export const rewriting = (result) =>
  bill(result.rewrites, (one) => [said(marked(one.text, [one.replacement], "i")), rating(`in place of “${one.replaced}”`, one.funniness, 3)], result.declined ? `Declined: ${result.declined}` : "No word would budge. Try a longer headline.");

export const predictions = (lines) =>
  bill(lines, (line) => [said(line.speaker && el("b", null, `${line.speaker}: `), line.likely ? el("mark", null, line.text) : line.text), line.error ? note(line.error) : rating(line.likely ? "A laugh is likely" : "Chance of a laugh", line.score, 1)], "That script has no lines.");

export const scored = ({ name, result, output }) => [
  el("h2", null, `${result.rows.toLocaleString("en")} ${result.rows === 1 ? "row" : "rows"} scored`),
  note(name),
  result.notes.map(fault),
  el("div.meters", null, Object.entries(result.verdicts).map(([kind, count]) => meter(kind === "error" ? "could not be judged" : kind, count / result.rows, count.toLocaleString("en"), kind))),
  el("a.go", { href: local(output), download: "" }, "Download the scored table"),
];

export function heard({ name, result, output, files }) {
  const best = result.turns.filter((turn) => turn.humorous && turn.text && turn.response?.length).sort((a, b) => b.response.length - a.response.length).slice(0, 3);
  const others = Object.entries(files).filter(([file]) => !/\.(html|mp3)$/.test(file));
  return [
    el("h2", null, `${result.laughs.length} ${result.laughs.length === 1 ? "laugh" : "laughs"}, or ${result.laughs_per_minute.toFixed(1)} a minute`),
    note(name),
    result.notes.map(fault),
    best.length && bill(best, (turn) => [said(turn.text), meter("Laugh", turn.response.length / best[0].response.length, `${turn.response.length.toFixed(1)} s`)]),
    el("p.row", null, el("a.go", { href: local(output), target: "_blank" }, "Open the report"), others.map(([file, address]) => el("a", { href: local(address), download: "" }, file))),
  ];
}

export function routes({ paths, security }) {
  const token = security ? ' -H "Authorization: Bearer $TOKEN"' : "";
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { description, requestBody }]) => {
      const example = requestBody?.content["application/json"]?.schema.examples[0];
      const sent = example ? ` --json '${JSON.stringify(example).replaceAll("'", "'\\''")}'` : requestBody ? " -F file=@FILE" : method === "get" ? "" : " -X DELETE";
      const address = new URL(local(path.replace("{id}", "ID").replace("{name}", "NAME")), location.href);
      return el("article", null, el("h2", null, `${method.toUpperCase()} ${path}`), el("p", null, description.replaceAll("`", "")), el("pre", null, `curl ${address}${token}${sent}`));
    }),
  );
}
