// A live number: every place in the text that holds {{name}}. It has a text for each frame, or quotes a chart's point.
import { layers } from "./chart.js";

export class LiveNumber {
  #texts = [];
  #quoted = null;

  constructor(name) {
    this.elements = [...document.querySelectorAll(`[data-number="${name}"]`)];
    this.links = document.querySelectorAll(`a[data-query="${name}"]`);
  }

  apply({ texts = [], appends, layer, index }, isFirst) {
    this.#texts = appends && !isFirst ? this.#texts.concat(texts) : texts;
    this.#quoted = layer ? { layer: layers.get(layer), index } : null;
  }

  clear() {
    this.apply({});
  }

  show(frame) {
    const text = this.#quoted ? this.#quote() : (this.#texts[frame] ?? this.#texts.at(-1));
    for (const place of this.elements) if (place.textContent !== (text ?? "…")) place.textContent = text ?? "…";
    for (const link of this.links) link.search = text ?? "";
  }

  // The points of a stale chart belong to earlier settings.
  #quote() {
    const { layer, index } = this.#quoted;
    return layer.chart.figure.matches(".stale") ? null : layer.data?.quotes?.[index];
  }
}
