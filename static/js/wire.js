// The browser's half of app/wire.py. Panel runs it when a session opens; lesson/connection.js takes over.
export function render({ model }) {
  document.dispatchEvent(new CustomEvent("wire", { detail: model }));
}
