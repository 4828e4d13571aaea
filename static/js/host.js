// Messages to the course site that frames this page. None holds personal data: see docs/instructors.md.
export function tellHost(message) {
  if (parent !== window) parent.postMessage(message, "*");
}

export function reportHeight() {
  const report = () => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    tellHost({ subject: "lti.frameResize", height });
    tellHost({ context: "h5p", action: "resize", scrollHeight: height });
  };
  new ResizeObserver(report).observe(document.body);
  // H5P's script and ours both greet the frames that loaded before they did.
  addEventListener("message", ({ data }) => data?.context === "h5p" && data.action === "ready" && report());
}
