// Optional, for a course site: fits each Lattice Tutor frame to its content, and scrolls to it when asked.
(() => {
  const tutor = new URL(".", document.currentScript.src);
  const frames = () => [...document.querySelectorAll("iframe")].filter((frame) => frame.src.startsWith(tutor.href));

  addEventListener("message", ({ data, source }) => {
    const frame = frames().find((each) => each.contentWindow === source);
    if (frame && data?.subject === "lti.frameResize") frame.style.height = `${Number(data.height)}px`;
    if (frame && data?.subject === "lti.scrollToTop") frame.scrollIntoView();
  });
  for (const frame of frames()) frame.contentWindow.postMessage({ context: "h5p", action: "ready" }, "*");
})();
