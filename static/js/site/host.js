// Messages to the course site that frames this page. None holds personal data: see docs/instructors.md.
const HOST_HEADER = 64; // Pixels. Many course sites keep a bar of their own over the top of the screen.

export function tellHost(message) {
  if (parent !== window) parent.postMessage(message, "*");
}

export function reportHeight() {
  let isGreeted = parent === window;
  const report = () => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    tellHost({ subject: "lti.frameResize", height });
    tellHost({ context: "h5p", action: "resize", scrollHeight: height });
  };
  // A resizer that loads after this frame greets only H5P's own frames, but it answers any frame's hello.
  const greet = (wait) => {
    if (isGreeted) return;
    tellHost({ context: "h5p", action: "hello" });
    setTimeout(greet, wait, 1.3 * wait);
  };
  addEventListener("message", ({ data, source }) => {
    if (source !== parent || data?.context !== "h5p") return;
    isGreeted ||= data.action === "hello";
    if (parent !== window) report();
  });
  new ResizeObserver(report).observe(document.body);
  greet(250);
}

// A frame that fits its content never scrolls, so a sticky box must be told which part of it is on the screen.
export function stickToScreen(box) {
  if (parent === window) return;
  const observer = new IntersectionObserver(([{ intersectionRect: seen }]) => {
    box.style.top = seen.top > 0 ? `${seen.top + HOST_HEADER}px` : "";
    observer.disconnect();
  });
  setInterval(() => box.scrollHeight && observer.observe(document.body), 200);
}
