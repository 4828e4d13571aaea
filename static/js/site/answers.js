// The answers that a student has given. docs/formats.md describes how they are saved.
import { load, save } from "./storage.js";

const OWN_PAGE = "";

// A lesson's own page is one place, whatever its sliders say. Each link that an instructor embeds is another.
// Defaults are left out, so that a place keeps its name when its lesson gains a setting.
export function placeOf({ embed, values, defaults, hidden, parts }) {
  if (!embed) return OWN_PAGE;
  const changed = Object.entries(values).filter(([key, value]) => value !== defaults[key]);
  const link = new URLSearchParams([
    ...changed,
    ["parts", parts],
    ...[...new Set(hidden)].sort().map((key) => ["hide", key]),
  ]);
  link.sort();
  return String(link);
}

const loadPlaces = (lesson) => load(`answers:2:${lesson}`) ?? {};

// Version 1 did not say where an answer was given, so every place starts from it. It kept only the last answer.
function loadVersion1(lesson) {
  const withFirst = ([question, saved]) => [question, { ...saved, first: saved?.attempts === 1 ? saved.answer : null }];
  return Object.fromEntries(Object.entries(load(`answers:1:${lesson}`) ?? {}).map(withFirst));
}

export const loadAnswers = (lesson, place) => ({ ...loadVersion1(lesson), ...loadPlaces(lesson)[place] });

// Reads afresh, because another frame or tab may have saved since this page opened.
export function saveAnswer(lesson, place, question, record) {
  const places = loadPlaces(lesson);
  save(`answers:2:${lesson}`, { ...places, [place]: { ...places[place], [question]: record } });
}

export function isRightAnywhere(lesson, question) {
  return [OWN_PAGE, ...Object.keys(loadPlaces(lesson))].some((place) => loadAnswers(lesson, place)[question]?.correct);
}
