// Optional, for a course site: fits each Lattice Tutor frame to its content.
(() => {
  const tutor = new URL(".", document.currentScript.src);
  const frames = () => [...document.querySelectorAll("iframe")].filter((frame) => frame.src.startsWith(tutor.href));

  addEventListener("message", ({ data, origin, source }) => {
    if (origin !== tutor.origin || data?.subject !== "lti.frameResize") return;
    const frame = frames().find((each) => each.contentWindow === source);
    if (frame) frame.style.height = `${Number(data.height)}px`;
  });
  for (const frame of frames()) frame.contentWindow.postMessage({ context: "h5p", action: "ready" }, "*");
})();
