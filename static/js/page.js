// Assembles a live page from its parts. docs/architecture.md has the map.
import { Address, remembered } from "./controls/address.js";
import { startControls } from "./controls/controls.js";
import { startPresets } from "./controls/presets.js";
import { Settings } from "./controls/settings.js";
import { startTools } from "./controls/tools.js";
import { Chart } from "./figures/chart.js";
import { LiveNumber } from "./figures/numbers.js";
import { Picture } from "./figures/picture.js";
import { Player } from "./figures/player.js";
import { fetchPlots } from "./figures/plots.js";
import { startPointing } from "./figures/pointing.js";
import { startPrinting } from "./figures/printing.js";
import { Progress } from "./figures/progress.js";
import { Connection } from "./transport/connection.js";
import { Requests } from "./transport/requests.js";
import { Streams } from "./transport/streams.js";
import { Upload } from "./transport/upload.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const setup = JSON.parse(document.querySelector("#setup").textContent);
const settings = new Settings(setup, remembered.values);
Bokeh.set_log_level("warn");

const connection = new Connection(setup.lesson, {
  onOpen() {
    if (!upload?.resend()) requests.open({ resume: !settings.usesFiles });
  },
  onClose: () => requests.close(),
  onMessage(message) {
    if (message.kind === "state") requests.receiveState(message);
    if (message.kind === "batch") requests.receiveBatch(message);
    if (message.kind === "upload") upload.receive(message);
  },
});

const redraw = () => player.redraw();
const plots = fetchPlots(setup.lesson);
const view = (View) => (figure) =>
  new View(
    figure,
    plots.then((items) => items[figure.dataset.name]),
    redraw,
  );
const pictures = all("figure.picture").map(view(Picture));
const charts = all("figure:not(.picture)").map(view(Chart));
const names = new Set(all("[data-number], [data-query]").map(({ dataset }) => dataset.number ?? dataset.query));
const numbers = new Map([...names].map((name) => [`number:${name}`, new LiveNumber(name)]));
const openingFrame = "frame" in remembered ? remembered.frame : setup.frame;
const player = new Player(
  document.querySelector(".player"),
  [...pictures, ...charts, ...numbers.values()],
  openingFrame,
);
const address = new Address(setup, settings, player);

const targets = new Map([
  ...[...pictures, ...charts].flatMap((each) => Object.entries(each.targets)),
  ...numbers,
  ...all(".progress").map((element) => ["progress", new Progress(element, () => streams.toggleStop())]),
  ["timeline", player],
]);
const streams = new Streams({ connection, targets, onUpdate: redraw });
const requests = new Requests({ settings, connection, streams, player, onState });
const [upload] = all(".control.upload").map(
  (control) => new Upload(control, { connection, address, onRead: () => requests.open() }),
);

function onState({ code }) {
  const { unused } = settings;
  for (const {
    figure,
    setup: { paints },
  } of pictures)
    figure.classList.toggle("paintable", Boolean(paints) && !unused.includes(paints));
  for (const listing of all("#code")) listing.textContent = code ?? listing.textContent;
}

startControls(settings);
startPresets(settings, () => (player.pauseAt = setup.embed ? setup.frame : null));
startTools(setup, { settings, address, connection, requests, streams, pictures, charts });
startPrinting([...pictures, ...charts]);
for (const picture of pictures) startPointing(picture, settings);
await upload?.restore();
connection.keepOpen();
