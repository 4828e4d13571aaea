// A message as bytes: one line of JSON, then its payload. app/session/wire.py is the other end.
const NEWLINE = 10;

export function encode({ payload = new ArrayBuffer(0), ...head }) {
  const line = new TextEncoder().encode(`${JSON.stringify(head)}\n`);
  const bytes = new Uint8Array(line.length + payload.byteLength);
  bytes.set(line);
  bytes.set(new Uint8Array(payload), line.length);
  return bytes;
}

export function decode(buffer) {
  const end = new Uint8Array(buffer).indexOf(NEWLINE);
  return { ...JSON.parse(new TextDecoder().decode(buffer.slice(0, end))), payload: buffer.slice(end + 1) };
}
