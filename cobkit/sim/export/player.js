// Plays back the run that page.py embeds. `#t=12.5` in the address opens it at that second.
"use strict";

const element = (id) => document.getElementById(id);
const run = JSON.parse(element("run").textContent);
const seconds = (tick) => tick / run.rate;
// Plotly reads tags and entities in its labels.
const plain = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const PALETTE = ["#7d98b3", "#e0a458", "#7fb285", "#c98686", "#9c8fc4", "#6fb7b7", "#c7b773", "#b58ab0"];
const CONFIG = { responsive: true, displayModeBar: false };
const MARGIN = { l: 150, r: 50, t: 20, b: 30 };
const AXIS_LENGTH = 4;
const hasWebGl = Boolean(document.createElement("canvas").getContext("webgl"));
let tick = 0;

// The pose

function rotate([x, y, z], [i, j, k, w]) {
  const a = 2 * (j * z - k * y), b = 2 * (k * x - i * z), c = 2 * (i * y - j * x);
  return [x + w * a + j * c - k * b, y + w * b + k * a - i * c, z + w * c + i * b - j * a];
}

function compose([a, b, c, d], [i, j, k, w]) {
  return [d * i + a * w + b * k - c * j, d * j - a * k + b * w + c * i, d * k + a * j - b * i + c * w, d * w - a * i - b * j - c * k];
}

function place(frame, point) {
  return rotate(point, frame.rotation).map((value, axis) => value * frame.scale + frame.origin[axis]);
}

function lastAtOrBefore(ticks, at) {
  let low = 0, high = ticks.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (ticks[middle] <= at) low = middle; else high = middle;
  }
  return low;
}

function framesAt(at) {
  const frames = [];
  for (const joint of run.joints) {
    const pose = joint.poses[lastAtOrBefore(joint.ticks, at)];
    const parent = frames[joint.parent] || { origin: [0, 0, 0], rotation: [0, 0, 0, 1], scale: 1 };
    frames.push({
      origin: place(parent, pose.slice(0, 3)),
      rotation: compose(parent.rotation, pose.slice(3, 7)),
      scale: parent.scale * pose[7],
      visible: pose[8],
    });
  }
  return frames;
}

// The engine's y is up, and Plotly's z.
function coordinates(points) {
  const along = (axis) => points.map((point) => point && point[axis]);
  return { x: along(2), y: along(0), z: along(1) };
}

const isSolid = run.joints.some((joint) => joint.triangles.length);

function solid(frames) {
  const points = [], i = [], j = [], k = [], facecolor = [];
  run.joints.forEach((joint, number) => {
    if (!frames[number].visible) return;
    for (const [a, b, c] of joint.triangles) {
      i.push(points.length + a); j.push(points.length + b); k.push(points.length + c);
      facecolor.push(PALETTE[number % PALETTE.length]);
    }
    for (const vertex of joint.vertices) points.push(place(frames[number], vertex));
  });
  const lighting = { ambient: 0.7, diffuse: 0.55, specular: 0.05, facenormalsepsilon: 0 };
  return { type: "mesh3d", ...coordinates(points), i, j, k, facecolor, flatshading: true, lighting, hoverinfo: "skip", visible: i.length > 0 };
}

function skeleton(frames) {
  const line = (points, color, width) => ({ type: "scatter3d", mode: "lines", ...coordinates(points), line: { color, width }, hoverinfo: "skip" });
  const bones = run.joints.flatMap((joint, n) => (joint.parent < 0 ? [] : [frames[joint.parent].origin, frames[n].origin, null]));
  const axes = ["#cf3f3f", "#3f9f4f", "#3f6fcf"].map((color, axis) => {
    const tip = [0, 1, 2].map((n) => (n === axis) * AXIS_LENGTH);
    return line(frames.flatMap((frame) => [frame.origin, place(frame, tip), null]), color, 5);
  });
  const joints = {
    type: "scatter3d", mode: "markers+text", ...coordinates(frames.map((frame) => frame.origin)), hoverinfo: "text",
    text: run.joints.map((joint) => plain(joint.name)), textposition: "bottom center",
    marker: { size: 4, color: frames.map((frame) => (frame.visible ? "#22303c" : "#d0d6db")) },
  };
  return [line(bones, "#8795a1", 3), ...axes, joints];
}

// A cube that holds the unit in most poses, so that the view does not breathe.
function bounds() {
  const low = [Infinity, Infinity, Infinity], high = low.map((value) => -value);
  for (let sample = 0; sample < 24; sample++) {
    framesAt(1 + Math.floor((run.ticks * sample) / 24)).forEach((frame, number) => {
      const joint = run.joints[number], reach = isSolid ? 0 : AXIS_LENGTH;
      const points = !isSolid ? [[0, 0, 0]] : frame.visible && joint.triangles.length ? joint.vertices : [];
      for (const point of points) {
        place(frame, point).forEach((value, axis) => {
          low[axis] = Math.min(low[axis], value - reach);
          high[axis] = Math.max(high[axis], value + reach);
        });
      }
    });
  }
  if (low[0] > high[0]) return [[-10, 10], [0, 20], [-10, 10]];
  const side = 1.15 * Math.max(1, ...high.map((value, axis) => value - low[axis]));
  const around = (axis) => [(low[axis] + high[axis] - side) / 2, (low[axis] + high[axis] + side) / 2];
  return [around(0), [low[1] - side * 0.01, low[1] + side * 0.99], around(2)];
}

const ranges = bounds();
const sceneAxis = (range, isFloor) => ({
  range, title: { text: "" }, showticklabels: false, showspikes: false, zeroline: false,
  showgrid: false, showbackground: isFloor, backgroundcolor: "#eef1f4",
});
const sceneLayout = {
  margin: { l: 0, r: 0, t: 0, b: 0 }, showlegend: false, uirevision: "kept",
  scene: {
    xaxis: sceneAxis(ranges[2], false), yaxis: sceneAxis(ranges[0], false), zaxis: sceneAxis(ranges[1], true),
    aspectmode: "cube", camera: { eye: { x: 1.45, y: -1.05, z: 0.7 }, center: { x: 0, y: 0, z: -0.22 } },
  },
};

function drawPose() {
  const frames = framesAt(tick);
  if (hasWebGl) Plotly.react("model", isSolid ? [solid(frames)] : skeleton(frames), sceneLayout, CONFIG);
}

// The charts

const timeAxis = () => ({ range: [0, seconds(run.ticks)], ticksuffix: " s", zeroline: false, showgrid: false });

function stageMarks() {
  const shapes = run.stages.map(([at]) => (
    { type: "line", x0: seconds(at), x1: seconds(at), yref: "paper", y0: 0, y1: 1, layer: "below", line: { color: "#dde2e7", width: 1 } }
  ));
  const isRoomy = ([at], n) => ((run.stages[n + 1] || [run.ticks])[0] - at) / run.ticks > 0.07;
  const annotations = run.stages.filter(isRoomy).map(([at, name]) => (
    { x: seconds(at), xanchor: "left", yref: "paper", y: 1, yanchor: "bottom", text: plain(name), showarrow: false, font: { size: 10, color: "#66747f" } }
  ));
  return { shapes, annotations };
}

// Threads of one script share rows, as far as they do not overlap.
function assignRows() {
  const lanes = new Map(), labels = [];
  for (const thread of run.threads) {
    if (!lanes.has(thread.script)) lanes.set(thread.script, []);
    const ends = lanes.get(thread.script), free = ends.findIndex((end) => end <= thread.start);
    thread.lane = free < 0 ? ends.length : free;
    ends[thread.lane] = thread.end;
  }
  const rows = new Map([...lanes.keys()].map((script) => [script, labels.push(plain(script)) - 1]));
  for (const thread of run.threads) {
    thread.height = 0.7 / lanes.get(thread.script).length;
    thread.row = rows.get(thread.script) - 0.35 + (thread.lane + 0.5) * thread.height;
  }
  return labels;
}

function drawThreads() {
  const labels = assignRows(), byNumber = new Map(run.threads.map((thread) => [thread.number, thread]));
  const name = (thread) => `${plain(thread.script)} #${thread.number}`;
  const kills = run.threads.filter((thread) => byNumber.has(thread.killer));
  const fate = (thread) => (byNumber.has(thread.killer) ? `killed by ${name(byNumber.get(thread.killer))}<br>${plain(thread.signal)}` : thread.status);
  const each = (value) => run.threads.map(value);
  const bars = {
    type: "bar", orientation: "h", y: each((t) => t.row), width: each((t) => t.height), base: each((t) => seconds(t.start)),
    x: each((t) => seconds(Math.max(t.end - t.start, 1))), hovertext: each((t) => `${name(t)}: ${fate(t)}`), hoverinfo: "text",
    marker: { color: each((t) => ({ killed: "#e0a458", failed: "#cf3f3f" })[t.status] || "#5b86b3") },
  };
  const signals = {
    mode: "lines", line: { color: "rgba(207,63,63,0.45)", width: 1 }, hoverinfo: "skip",
    x: kills.flatMap((t) => [seconds(t.end), seconds(t.end), null]), y: kills.flatMap((t) => [byNumber.get(t.killer).row, t.row, null]),
  };
  const victims = {
    mode: "markers", marker: { symbol: "x-thin", size: 5, line: { color: "#cf3f3f", width: 1 } }, hoverinfo: "text",
    x: kills.map((t) => seconds(t.end)), y: kills.map((t) => t.row), hovertext: kills.map((t) => `${name(t)}: ${fate(t)}`),
  };
  const yaxis = { range: [labels.length - 0.5, -0.5], tickvals: labels.map((_, row) => row), ticktext: labels, fixedrange: true, zeroline: false, showgrid: false };
  const height = Math.max(160, 50 + 19 * labels.length);
  return Plotly.newPlot("threads", [bars, signals, victims], { height, margin: { ...MARGIN, autoexpand: false }, showlegend: false, barmode: "overlay", xaxis: timeAxis(), yaxis, ...stageMarks() }, CONFIG);
}

function drawCurves() {
  const traces = run.curves.filter((curve) => curve.piece === element("piece").value).map((curve) => ({
    mode: "lines", name: curve.kind, yaxis: curve.kind.startsWith("turn") ? "y" : "y2", line: { width: 1.5 },
    x: curve.points.map(([at]) => seconds(at)), y: curve.points.map(([, value]) => value),
  }));
  return Plotly.react("curves", traces, {
    height: 220, margin: { ...MARGIN, autoexpand: false }, showlegend: true, legend: { x: -0.08, xanchor: "right", y: 1 }, shapes: stageMarks().shapes,
    xaxis: { ...timeAxis(), range: [...element("threads").layout.xaxis.range] },
    yaxis: { ticksuffix: "°", fixedrange: true, zerolinecolor: "#dde2e7" },
    yaxis2: { overlaying: "y", tickmode: "auto", side: "right", fixedrange: true, showgrid: false, zeroline: false },
  }, CONFIG);
}

function drawCursors() {
  const [from, to] = element("threads").layout.xaxis.range, share = (seconds(tick) - from) / (to - from);
  for (const cursor of document.querySelectorAll(".cursor")) {
    cursor.hidden = share < 0 || share > 1;
    cursor.style.left = `calc(${MARGIN.l}px + (100% - ${MARGIN.l + MARGIN.r}px) * ${share})`;
  }
}

// The controls

function seek(to) {
  tick = Math.max(0, Math.min(run.ticks, Math.round(to)));
  const stage = run.stages[lastAtOrBefore(run.stages.map(([at]) => at), tick)];
  element("slider").value = tick;
  element("clock").textContent = `${seconds(tick).toFixed(2)} s · tick ${tick}${stage ? ` · ${stage[1]}` : ""}`;
  drawPose();
  drawCursors();
}

let playing = null;

function togglePlay() {
  playing = playing ? null : { at: tick < run.ticks ? tick : 0, time: performance.now() };
  element("play").textContent = playing ? "Pause" : "Play";
  const own = playing;
  const frame = () => {
    if (!own || playing !== own) return;
    const now = performance.now();
    own.at += ((now - own.time) / 1000) * run.rate * element("speed").value;
    own.time = now;
    if (Math.round(own.at) !== tick) seek(own.at);
    if (tick < run.ticks) requestAnimationFrame(frame); else togglePlay();
  };
  frame();
}

function jump(to) {
  if (playing) playing.at = to;
  seek(to);
}

function listFindings() {
  const cut = run.cutAt === null ? "" : `; the recording is incomplete after ${seconds(run.cutAt).toFixed(1)} s`;
  element("verdict").textContent = (run.findings.length ? "click one to go to its moment" : "none") + cut;
  for (const finding of run.findings) {
    const item = Object.assign(document.createElement("pre"), { textContent: finding.text, className: finding.severity });
    item.onclick = () => jump(finding.tick);
    element("report").append(item);
  }
}

function linkCharts() {
  for (const [own, other] of [["threads", "curves"], ["curves", "threads"]].map((ids) => ids.map(element))) {
    own.on("plotly_click", (click) => jump((click.points[0].base ?? click.points[0].x) * run.rate));
    own.on("plotly_relayout", () => {
      const range = own.layout.xaxis.range;
      if (String(range) !== String(other.layout.xaxis.range)) Plotly.relayout(other, { "xaxis.range": [...range] });
      drawCursors();
    });
  }
}

async function start() {
  document.title = element("title").textContent = `${run.title} on ${run.engine}`;
  element("about").textContent = !hasWebGl ? "this browser has no WebGL" : run.hasModel ? "drag to orbit" : "no model was found, so the pieces stand side by side";
  const busiest = run.curves.reduce((best, curve) => (curve.points.length > best.points.length ? curve : best), run.curves[0]);
  for (const piece of new Set(run.curves.map((curve) => curve.piece))) element("piece").add(new Option(piece, piece, false, piece === busiest.piece));
  element("piece").onchange = drawCurves;
  element("slider").max = run.ticks;
  element("slider").oninput = (input) => jump(Number(input.target.value));
  element("play").onclick = togglePlay;
  listFindings();
  await drawThreads();
  await drawCurves();
  linkCharts();
  seek((Number(new URLSearchParams(location.hash.slice(1)).get("t")) || 0) * run.rate || 1);
  document.body.dataset.ready = "true";
}

start();
