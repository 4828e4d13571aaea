// A live number: every place in the text that holds {{name}}.
export class LiveNumber {
  #texts = [];

  constructor(name) {
    this.elements = [...document.querySelectorAll(`[data-number="${name}"]`)];
    this.links = document.querySelectorAll(`a[data-query="${name}"]`);
  }

  apply({ texts, appends }, isFirst) {
    this.#texts = appends && !isFirst ? this.#texts.concat(texts) : texts;
  }

  clear() {
    this.#texts = [];
  }

  show(frame) {
    const text = this.#texts[frame] ?? this.#texts.at(-1);
    for (const place of this.elements) if (place.textContent !== (text ?? "…")) place.textContent = text ?? "…";
    for (const link of this.links) link.search = text ?? "";
  }
}
