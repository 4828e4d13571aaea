// Links and embed codes, for a lesson's own buttons and for the builder on /teach.
const escaped = (text) => text.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);

export function embedCode(url, title, height) {
  const source = escaped(String(url)).replaceAll("&#38;", "&amp;");
  const size = `width="100%" height="${Math.ceil(height)}"`;
  return `<iframe src="${source}" title="${escaped(title)}" ${size} style="border: 0" allow="clipboard-write"></iframe>`;
}

// Plain HTTP and many frames have no clipboard, so there the text is shown, selected.
export async function copy(text, tools) {
  const status = tools.querySelector("[role=status]");
  try {
    await navigator.clipboard.writeText(text);
    status.textContent = "Copied.";
  } catch {
    const box = Object.assign(tools.querySelector("textarea"), { hidden: false, value: text });
    box.select();
    status.textContent = "Copy the selected text.";
  }
  setTimeout(() => (status.textContent = ""), 4000);
}
