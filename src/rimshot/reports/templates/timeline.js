const audio = document.querySelector("audio");
const overview = document.getElementById("overview");
const detail = document.getElementById("detail");
const rows = [...document.querySelectorAll("#transcript tr[data-start]")];
const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const pitch = bytes(timeline.pitch);
const level = bytes(timeline.level);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const clock = (time) => `${Math.floor(time / 60)}:${String(Math.floor(time % 60)).padStart(2, "0")}`;
const now = () => timeline.start + audio.currentTime;
let stopAt = Infinity;

// The detail turns its page, since a picture that scrolls cannot be read or clicked.
function page() {
  const length = Math.min(timeline.duration, Math.max(10, Math.round(detail.clientWidth / 30)));
  const first = Math.min(Math.floor(audio.currentTime / length) * length, timeline.duration - length);
  return [timeline.start + first, length];
}

function surface(canvas, first, length) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui";
  const x = (time) => ((time - first) / length) * width;
  const band = (spans, name, alpha, top = 0, depth = height) => {
    [pen.fillStyle, pen.globalAlpha] = [colour(name), alpha];
    for (const [start, end] of spans) pen.fillRect(x(start), top, Math.max(x(end) - x(start), 1), depth);
    pen.globalAlpha = 1;
  };
  return { pen, x, band, height };
}

function drawOverview(first, length) {
  const { pen, x, band, height } = surface(overview, timeline.start, timeline.duration);
  band(timeline.turns, "level", 1, height / 2 - 2, 4);
  band(timeline.applause, "applause", 1, height - 7, 5);
  band(timeline.laughs, "laugh", 1, 6, height - 14);
  pen.strokeStyle = colour("ink");
  pen.strokeRect(x(first) + 0.5, 0.5, x(first + length) - x(first) - 1, height - 1);
}

function drawDetail(first, length) {
  const { pen, x, band, height } = surface(detail, first, length);
  const floor = height - 14;
  const pitchY = (steps) => floor * (1 - steps / (4.4 * timeline.stepsPerOctave));
  const from = Math.floor((first - timeline.start) / timeline.step);
  const points = Array.from(level.subarray(from, from + length / timeline.step), (_, at) => from + at);
  const pointX = (at) => x(timeline.start + at * timeline.step);
  pen.fillStyle = colour("level");
  pen.moveTo(0, floor);
  for (const at of points) pen.lineTo(pointX(at), floor * (1 - 0.5 * Math.max(0, 1 + (level[at] - timeline.loudest) / 45)));
  pen.lineTo(x(first + length), floor);
  pen.fill();
  band(timeline.laughs, "laugh", 0.35, 0, floor);
  band(timeline.applause, "applause", 0.3, 0, floor);
  pen.beginPath();
  for (const at of points.filter((at) => pitch[at])) {
    const isJoined = pitch[at - 1] && Math.abs(pitch[at] - pitch[at - 1]) < timeline.stepsPerOctave / 2;
    pen[isJoined ? "lineTo" : "moveTo"](pointX(at), pitchY(pitch[at]));
  }
  [pen.strokeStyle, pen.lineWidth] = [colour("pitch"), 1.5];
  pen.stroke();
  pen.fillStyle = colour("faint");
  for (let time = Math.ceil(first / 5) * 5; time < first + length; time += 5) pen.fillText(clock(time), x(time), height - 2);
  for (const hertz of [100, 200, 400]) {
    pen.fillText(`${hertz} Hz`, 2, pitchY(timeline.stepsPerOctave * Math.log2(hertz / timeline.lowestPitch)) + 4);
  }
  band([[now(), now()]], "ink", 1);
}

function draw() {
  drawOverview(...page());
  drawDetail(...page());
}

function follow() {
  if (now() >= stopAt) {
    audio.pause();
    stopAt = Infinity;
  }
  draw();
  if (!audio.paused) requestAnimationFrame(follow);
}

function play(start, end = Infinity) {
  audio.currentTime = Math.max(0, start - timeline.start);
  stopAt = end;
  audio.play().catch(draw);
}

document.addEventListener("click", (event) => {
  const row = event.target.closest("tr[data-start]");
  if (row) play(row.dataset.start - 0.15, Number(row.dataset.end) + 0.2);
});
overview.addEventListener("click", (event) => play(timeline.start + (event.offsetX / overview.clientWidth) * timeline.duration));
detail.addEventListener("click", (event) => play(page()[0] + (event.offsetX / detail.clientWidth) * page()[1]));
audio.addEventListener("play", follow);
audio.addEventListener("seeked", draw);
audio.addEventListener("timeupdate", () => {
  const playing = rows.findLast((row) => row.dataset.start <= now());
  if (!playing?.classList.contains("playing")) document.querySelector("tr.playing")?.classList.remove("playing");
  playing?.classList.add("playing");
});
addEventListener("resize", draw);

// The page of several nights links here with the time of a line.
const linked = rows.find((row) => `#${row.dataset.start}` === location.hash);
if (linked) {
  audio.currentTime = linked.dataset.start - timeline.start;
  linked.classList.add("playing");
  linked.scrollIntoView();
}
draw();
