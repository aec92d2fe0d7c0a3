// Text from the run reaches the document only through textContent.
const GUTTER = 190, MARGIN = 20, HEAD = 22, ROW = 14, FAULT = 15, CHART = 104, LISTED = 500;
const COLOURS = {
  "published": "blue", "delivered": "green", "never came": "red heavy", "advisories": "violet heavy",
  "packets lost": "amber", "repair requests": "violet", "repairs": "teal",
};
const HUES = ["blue", "green", "violet", "teal", "amber"];
const $ = selector => document.querySelector(selector);
const lanes = run.Lanes ?? [], faults = run.Faults ?? [], flags = run.Flags ?? [];

let from = 0, to = run.End, width = 0;
const x = t => GUTTER + (t - from) / (to - from) * (width - GUTTER - MARGIN);
const timeAt = px => from + (px - GUTTER) / (width - GUTTER - MARGIN) * (to - from);
const inView = t => t >= from && t <= to;
const ends = mark => mark.At + (mark.Lasts ?? 0);
const within = (mark, start, end) => mark.At <= end && ends(mark) >= start;
const clamp = (v, least, most) => Math.min(Math.max(v, least), most);

function scaled(value, base, units) {
  let i = 0;
  for (; value >= base && i < units.length - 1; i++) value /= base;
  return +value.toPrecision(4) + " " + units[i];
}
const span = ns => scaled(ns, 1000, ["ns", "µs", "ms", "s"]);
const bytes = n => scaled(n, 1024, ["B", "KiB", "MiB", "GiB"]);
const moment = (ns, digits = 6) => (ns / 1e9).toFixed(digits) + " s";
const describe = mark => mark.Text + (mark.Count > 1 ? `, and ${mark.Count - 1} more` : "");
const cut = (text, most) => text.length > most ? text.slice(0, Math.max(most - 1, 0)) + "…" : text;

function add(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}
const label = (svg, px, y, text, style = "") => add(svg, "text", {x: px, y, class: style}, text);
const stroke = (svg, d, style) => add(svg, "path", {d, class: style});

// ticks are round times, about 110 pixels apart.
function ticks() {
  const least = (to - from) * 110 / Math.max(width - GUTTER, 110), power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map(n => n * power).find(s => s >= least), times = [];
  for (let n = Math.ceil(from / step); n * step <= to; n++) times.push(n * step);
  return {times, digits: Math.max(0, 9 - Math.floor(Math.log10(step)))};
}

function panel(parent, height, title) {
  const svg = add(parent, "svg", {height, role: "img", "aria-label": title});
  stroke(svg, ticks().times.map(t => `M${x(t)} 0V${height}`).join(""), "grid");
  if (inView(run.Calm)) stroke(svg, `M${x(run.Calm)} 0V${height}`, "calm");
  label(svg, 12, 16, cut(title, 22), "title");
  return svg;
}

function drawFlags(svg, height, host) {
  const outside = flags.find(f => f.Host === host && !inView(f.At));
  if (outside?.At > to) label(svg, width - MARGIN, height - 5, `violation at ${moment(outside.At, 3)} →`, "flag halo right");
  if (outside?.At < from) label(svg, GUTTER, height - 5, `← violation at ${moment(outside.At, 3)}`, "flag halo");
  let free = 0;
  for (const flag of flags.filter(f => inView(f.At))) {
    const px = x(flag.At), here = flag.Host === host;
    stroke(svg, `M${px} 0V${height}`, here ? "flag here" : "flag");
    if (!here || px < free) continue;
    add(svg, "rect", {x: px - 7, width: 14, height, class: "flag wash"});
    const late = px > width - 110;
    label(svg, px + (late ? -10 : 10), height - 5, "violation", "flag halo" + (late ? " right" : ""));
    free = px + 80;
  }
}

function drawAxis() {
  const svg = $("#axis"), {times, digits} = ticks();
  svg.replaceChildren();
  const calm = inView(run.Calm) ? x(run.Calm) : -1000;
  for (const t of times) if (Math.abs(x(t) - calm) > 65) label(svg, x(t), 16, to < 1e9 ? (t / 1e6).toFixed(Math.max(0, digits - 3)) + " ms" : moment(t, digits), "middle");
  if (calm > 0) label(svg, Math.min(calm, width - 34), 16, "faults end", "middle green");
}

// stack gives each visible fault the first line on which it has room.
function stack(host) {
  const taken = [];
  return faults
    .filter(f => (!f.Hosts?.length || f.Hosts.includes(host)) && f.From <= to && f.To >= from)
    .sort((a, b) => a.From - b.From)
    .map(fault => {
      const left = x(Math.max(fault.From, from)), size = Math.max(x(Math.min(fault.To, to)) - left, 2);
      const text = cut(fault.Text, Math.floor(Math.max(size, Math.min(460, width - left)) / 6.2));
      let line = taken.findIndex(end => end < left);
      if (line < 0) line = taken.length;
      taken[line] = left + Math.max(size, text.length * 6.2 + 8);
      return {fault, left, size, text, line};
    });
}

// caption writes each mark's text beside it, on whichever side has room.
function caption(svg, marks, y, style) {
  let free = GUTTER;
  marks.forEach((mark, i) => {
    const text = describe(mark), size = text.length * 6.2 + 12, left = x(mark.At), right = x(ends(mark));
    if (right + size < (marks[i + 1] ? x(marks[i + 1].At) : width)) {
      label(svg, right + 6, y, text, style);
      free = right + size;
      return;
    }
    if (left - size > free) label(svg, left - 6, y, text, "right " + style);
    free = right;
  });
}

function drawLane(parent, lane, host) {
  const rows = lane.Rows ?? [], bands = stack(host);
  const top = Math.max(HEAD, ...bands.map(b => (b.line + 1) * FAULT + 6));
  const height = top + rows.length * ROW + (flags.some(f => f.Host === host) ? 18 : 6);
  const svg = panel(parent, height, lane.Name);
  if (lane.Name.length < 12) label(svg, GUTTER - 10, 16, lane.Detail, "right");
  for (const {fault, left, size, text, line} of bands) {
    const style = "effect" + fault.Effect, y = line * FAULT;
    // A fault that lasts throughout would only tint the page, and hide the others.
    const throughout = size > 0.9 * (width - GUTTER - MARGIN);
    add(svg, "rect", {x: left, y, width: size, height: throughout ? FAULT + 1 : height - y, class: "wash " + style});
    stroke(svg, `M${left} ${y + 1}h${size}`, style);
    label(svg, left + 4, y + 13, text, style);
  }
  rows.forEach((row, i) => {
    const y = top + i * ROW, colour = COLOURS[row.Kind] ?? "";
    label(svg, 22, y + 10, row.Kind, colour);
    label(svg, GUTTER - 10, y + 10, row.Total.toLocaleString("en"), "right");
    const marks = row.Marks.filter(m => within(m, from, to));
    if (colour && marks.length <= 4) caption(svg, marks, y + 10, colour);
    const shapes = new Set(marks.map(m => {
      const left = Math.round(x(Math.max(m.At, from))), size = Math.round(x(Math.min(ends(m), to))) - left;
      return `M${left} ${y + 1}h${size}v${ROW - 3}h${-size}z`;
    }));
    stroke(svg, [...shapes].join(""), "marks " + colour);
  });
  drawFlags(svg, height, host);

  svg.explain = (px, py) => {
    const near = t => inView(t) && Math.abs(x(t) - px) <= 4;
    const marks = rows[Math.floor((py - top) / ROW)]?.Marks.filter(m => within(m, timeAt(px - 4), timeAt(px + 4))) ?? [];
    return [
      ...flags.filter(f => f.Host === host && near(f.At)).map(f => f.Text),
      ...marks.slice(0, 8).map(m => moment(m.At) + "  " + describe(m)),
      ...marks.length > 8 ? [`and ${marks.slice(8).reduce((n, m) => n + m.Count, 0)} more`] : [],
      ...bands.filter(b => !marks.length && px >= b.left - 3 && px <= b.left + b.size + 3)
        .map(({fault}) => `${moment(fault.From, 3)} to ${moment(fault.To, 3)}  ${fault.Text}`),
    ];
  };
}

function drawScale(svg, values, y, format) {
  for (const v of values) {
    stroke(svg, `M${GUTTER} ${y(v)}H${width - MARGIN}`, "grid");
    label(svg, GUTTER - 10, y(v) + 4, format(v), "right");
  }
}

function drawLatency(parent) {
  const svg = panel(parent, CHART, "Latency"), points = (run.Latency ?? []).filter(p => inView(p[0]));
  label(svg, 12, 31, points.length ? "of deliveries" : "no deliveries in view");
  if (points.length) {
    const log = ns => Math.log10(Math.max(ns, 1000));
    const low = Math.floor(Math.min(...points.map(p => log(p[1]))));
    const high = Math.max(low + 1, Math.ceil(Math.max(...points.map(p => log(p[2])))));
    const y = ns => CHART - 12 - (log(ns) - low) / (high - low) * (CHART - 24);
    drawScale(svg, Array.from({length: high - low + 1}, (_, i) => 10 ** (low + i)), y, span);
    const dots = new Set(points.flatMap(([t, ...both]) => both.map(ns => `M${Math.round(x(t))} ${Math.round(y(ns))}h0`)));
    stroke(svg, [...dots].join(""), "green dots");
  }
  drawFlags(svg, CHART);
  svg.explain = px => {
    const near = points.filter(p => Math.abs(x(p[0]) - px) <= 4);
    return near.length ? [`${moment(timeAt(px), 3)}  at worst ${span(Math.max(...near.map(p => p[2])))}`] : [];
  };
}

function drawMemory(parent) {
  const svg = panel(parent, CHART, "Buffers");
  const heldAt = (lane, t) => lane.Memory?.findLast(p => p[0] <= t)?.[1] ?? 0;
  const series = lanes.filter(lane => lane.Memory).map(lane => {
    const points = [[from, heldAt(lane, from)], ...lane.Memory.filter(p => inView(p[0]))];
    return {lane, points, peak: Math.max(...points.map(p => p[1]))};
  }).sort((a, b) => b.peak - a.peak);
  const most = 2 ** Math.ceil(Math.log2(Math.max(1024, series[0]?.peak ?? 0)));
  const y = n => CHART - 12 - n / most * (CHART - 24);
  drawScale(svg, [0, most / 2, most], y, bytes);
  // The fullest are drawn last, so that they lie on top, and only they are named.
  for (const [rank, {lane, points}] of [...series.entries()].reverse()) {
    const steps = points.map(([t, n]) => `H${x(t)}V${y(n)}`).join("");
    stroke(svg, `M${GUTTER} ${y(points[0][1])}${steps}H${x(to)}`, HUES[rank] ?? "grid");
    if (HUES[rank]) label(svg, 22, 31 + rank * ROW, cut(lane.Name, 16), HUES[rank]);
  }
  drawFlags(svg, CHART);
  svg.explain = px => series.map(({lane}) => [lane.Name, heldAt(lane, timeAt(px))])
    .sort((a, b) => b[1] - a[1]).slice(0, 8).map(([name, n]) => `${name}  ${bytes(n)}`);
}

function listEvents() {
  if (!$("#events").open) return;
  const events = lanes.flatMap(lane => (lane.Rows ?? []).flatMap(row =>
    row.Marks.filter(m => within(m, from, to)).map(mark => ({lane, row, mark}))));
  events.sort((a, b) => a.mark.At - b.mark.At);
  const body = $("#events tbody");
  body.replaceChildren();
  for (const {lane, row, mark} of events.slice(0, LISTED)) {
    const line = body.insertRow();
    for (const text of [moment(mark.At), lane.Name, row.Kind, describe(mark)]) line.insertCell().textContent = text;
    line.cells[2].className = COLOURS[row.Kind] ?? "";
  }
  $("#events p").textContent = events.length > LISTED ? `These are the first ${LISTED} of ${events.length}. Zoom in to see the rest.` : "";
}

function show(start, end) {
  const length = clamp(end - start, 1e4, run.End);
  from = clamp((start + end - length) / 2, 0, run.End - length);
  to = from + length;
  width = $("#plots").clientWidth;
  const newLanes = new DocumentFragment(), newCharts = new DocumentFragment();
  lanes.forEach((lane, host) => drawLane(newLanes, lane, host));
  drawLatency(newCharts);
  drawMemory(newCharts);
  $("#lanes").replaceChildren(newLanes);
  $("#charts").replaceChildren(newCharts);
  drawAxis();
  listEvents();
}

const zoom = (by, about = (from + to) / 2) => show(about - (about - from) * by, about + (to - about) * by);
const pan = by => show(from + (to - from) * by, to + (to - from) * by);
function showTraffic() {
  const busy = run.Busy || run.End;
  show(0, 1.08 * Math.max(busy, ...flags.map(f => f.At).filter(t => t < 3 * busy)));
}
$("#busy").onclick = showTraffic;
$("#whole").onclick = () => show(0, run.End);
$("#in").onclick = () => zoom(0.5);
$("#out").onclick = () => zoom(2);
$("#earlier").onclick = () => pan(-0.5);
$("#later").onclick = () => pan(0.5);
$("#events").ontoggle = listEvents;
for (const button of document.querySelectorAll("[data-flag]")) {
  button.onclick = () => {
    const {At, Host} = flags[button.dataset.flag], length = (to - from) / 10;
    show(At - length * 0.7, At + length * 0.3);
    ($("#lanes").children[Host] ?? $("#lanes")).scrollIntoView({block: "center"});
  };
}

const plots = $("#plots"), brush = $("#brush"), tip = $("#tip");
const pointerX = event => clamp(event.clientX - plots.getBoundingClientRect().left, GUTTER, width - MARGIN);
let grabbed = null;
plots.onpointerdown = event => {
  if (event.button === 0 && event.target.closest("svg")) grabbed = pointerX(event);
};
onpointermove = event => {
  const px = pointerX(event), svg = event.target.closest?.("svg"), box = svg?.getBoundingClientRect();
  brush.hidden = grabbed === null;
  Object.assign(brush.style, {left: Math.min(px, grabbed) + "px", width: Math.abs(px - grabbed) + "px"});
  const lines = brush.hidden && svg?.explain && event.clientX - box.left > GUTTER - 5 ? svg.explain(px, event.clientY - box.top) : [];
  tip.hidden = !lines.length;
  tip.textContent = lines.join("\n");
  tip.style.left = clamp(event.clientX + 14, 0, innerWidth - tip.offsetWidth - 20) + "px";
  tip.style.top = clamp(event.clientY + 14, 0, innerHeight - tip.offsetHeight) + "px";
};
onpointerup = onpointercancel = event => {
  const px = pointerX(event);
  if (event.type === "pointerup" && grabbed !== null && Math.abs(px - grabbed) > 4) {
    show(timeAt(Math.min(px, grabbed)), timeAt(Math.max(px, grabbed)));
  }
  grabbed = null;
  brush.hidden = true;
};
plots.addEventListener("wheel", event => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), timeAt(pointerX(event)));
}, {passive: false});
// Porcupine measures its text as it loads, which needs a frame that has been laid out.
for (const frame of document.querySelectorAll("iframe")) {
  frame.getBoundingClientRect();
  frame.srcdoc = frame.dataset.page + "<script>if (!innerWidth) onresize = () => location.reload();<\/script>";
}
onresize = () => show(from, to);

$("#lanes").classList.toggle("many", lanes.length > 8);
showTraffic();
const first = $("#lanes").children[flags[0]?.Host];
if (first) $("#lanes").scrollTop = first.getBoundingClientRect().bottom - $("#lanes").getBoundingClientRect().bottom;
