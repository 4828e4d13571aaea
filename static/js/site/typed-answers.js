// A numeric answer as students type it: 0,96 or 96 % or 24/25 or 9.6 e-1 or ≈ 0.96, with or without the question's unit.
const DECIMAL = String.raw`(?:\d+[.,]?\d*|[.,]\d+)`;
const MAGNITUDE = [
  String.raw`(?:(?<whole>\d+) )?(?<top>${DECIMAL}) ?/ ?(?<bottom>[-+]?${DECIMAL})`,
  String.raw`(?<digits>${DECIMAL})(?: ?(?:e|[x×*·⋅] ?10 ?\^) ?(?<power>[-+]? ?\d+))?`,
].join("|");
const ANSWER = new RegExp(String.raw`^(?<sign>[-+]?) ?(?:${MAGNITUDE}) ?(?<suffix>%|\p{L}[\p{L} /]*)?$`, "u");
const THOUSANDS = /^[1-9]\d{0,2},\d{3}$/;

const decimal = (text) => Number(text.replace(",", "."));

function tidy(text) {
  return text
    .replace(/[⁺⁻⁰¹²³⁴-⁹]+/g, "^$&") // NFKC alone would turn 10² into 102,
    .replace(/[¼-¾⅐-⅞]/g, " $&") // and 1½ into 11/2.
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\p{Cf}/gu, "")
    .replace(/[\p{Pd}−ー]/gu, "-")
    .replace(/[⁄∕÷]/g, "/")
    .replaceAll("。", ".")
    .replace(/\s+/g, " ")
    .replace(/^ ?(?:[\p{L} ]*[=≈≃≅~∼]+|about|approx\.?)/u, "") // As in "J ≈ 0.55".
    .replace(/\.? ?$/, "")
    .trim()
    .replace(/^\( ?(.*?) ?\)$/, "$1");
}

// "bit", "bits/symbol" and "bits per symbol" all name the unit "bits per symbol".
function namesUnit(suffix, unit) {
  const words = (text) =>
    tidy(text)
      .split(/ ?\/ ?| per /)
      .map((word) => word.replace(/s$/, ""));
  return words(suffix).every((word, index) => word === words(unit)[index]);
}

// Gives {value}, or {problem} with a sentence for the student.
// A comma is a decimal comma, except that 1,250 is ambiguous where the answers run into thousands.
export function readNumber(text, { unit = "", hasThousands = false } = {}) {
  const unreadable = { problem: "Please type one number, such as 0.25, 1/4 or −3." };
  const match = ANSWER.exec(tidy(text));
  if (!match) return unreadable;
  const { sign, whole = "0", top, bottom, digits, power = "0", suffix = "" } = match.groups;

  const isShare = suffix === "%" && !unit;
  if (suffix && !isShare && !namesUnit(suffix, unit)) {
    return { problem: unit ? `Please type one number, in ${unit}.` : "Please type one number. This one has no unit." };
  }
  if (hasThousands && THOUSANDS.test(digits)) {
    return {
      problem: `${digits} could mean two numbers. Please type ${digits.replace(",", ".")} or ${digits.replace(",", "")}.`,
    };
  }
  const size = top ? decimal(whole) + decimal(top) / decimal(bottom) : decimal(`${digits}e${power.replace(" ", "")}`);
  const value = (sign === "-" ? -size : size) / (isShare ? 100 : 1);
  return Number.isFinite(value) ? { value: Number(value.toPrecision(15)) } : unreadable;
}

// The edge counts on both sides, although binary fractions put one of the two just outside.
export function isWithin(value, target, tolerance) {
  return Math.abs(value - target) <= tolerance + 1e-12 * (Math.abs(target) + tolerance);
}
