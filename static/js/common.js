// Small things that several modules need.
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const stillness = matchMedia("(prefers-reduced-motion: reduce)");

// MathML reads badly as plain text unless its letters are made ordinary ones.
export const plainText = (element) => element.textContent.normalize("NFKC").trim();
