"""Stand-ins for course sites, which frame the tutor from another origin."""

import html

BLOCK_STORAGE = """const stores = [[window, "localStorage"], [window, "indexedDB"], [document, "cookie"]];
for (const [owner, name] of stores) {
  const refuse = () => { throw new DOMException("blocked", "SecurityError"); };
  Object.defineProperty(owner, name, { get: refuse, set: refuse });
}"""
LISTENER = """<script>
  messages = [];
  addEventListener("message", ({ data, source }) => {
    messages.push(data);
    const frame = [...document.querySelectorAll("iframe")].find((each) => each.contentWindow === source);
    if (HOST === "canvas" && data.subject === "lti.frameResize") frame.height = data.height;
    if (HOST === "h5p" && data.context === "h5p" && data.action === "resize") frame.height = data.scrollHeight;
  });
</script>"""


def frame(url, height=300, more=""):
    return f'<iframe src="{html.escape(url)}" width="100%" height="{height}" style="border: 0" {more}></iframe>'
