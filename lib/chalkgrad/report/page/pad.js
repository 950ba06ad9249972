// The pad: strokes become an image like MNIST's, and the trained network reads it.

const network = JSON.parse(document.getElementById("network").textContent);

const sum = (values) => values.reduce((total, value) => total + value, 0);
const UNITS = {
  sigmoid: (z) => z.map((value) => 1 / (1 + Math.exp(-value))),
  tanh: (z) => z.map(Math.tanh),
  relu: (z) => z.map((value) => Math.max(0, value)),
  linear: (z) => z,
  softmax(z) {
    const powers = z.map((value) => Math.exp(value - Math.max(...z)));
    return powers.map((power) => power / sum(powers));
  },
};

// a(l+1) = g([1 a(l)] Θ(l)ᵀ) for each layer, from one example's features as the data has them.
function activationsOf(features) {
  let a = features.map((value, j) => (value - (network.offset[j] ?? 0)) / (network.divisor[j] ?? 1));
  return network.thetas.map((theta, l) => {
    const z = theta.map((weights) => a.reduce((total, value, j) => total + weights[j + 1] * value, weights[0]));
    a = UNITS[l === network.thetas.length - 1 ? network.outputUnits : network.hiddenUnits](z);
    return a;
  });
}

// MNIST fits each digit into a box of 20 pixels, and puts its centre of mass in the middle of a field of 28.
const BOX = 20;
const FIELD = 28;
const PEN = 2.6;

function distanceToSegment([x, y], [[x0, y0], [x1, y1]]) {
  const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 || 1);
  const t = Math.max(0, Math.min(1, along));
  return Math.sqrt((x - x0 - t * (x1 - x0)) ** 2 + (y - y0 - t * (y1 - y0)) ** 2);
}

// The field around a centre as side × side pixels, row by row, each with its place and its ink from 0 to 1.
function paint(segments, centre, side) {
  const size = FIELD / side;
  return Array.from({ length: side * side }, (_, i) => {
    const place = [i % side, Math.floor(i / side)].map((k, axis) => centre[axis] + (k + 0.5) * size - FIELD / 2);
    const distance = segments.reduce((least, segment) => Math.min(least, distanceToSegment(place, segment)), Infinity);
    return { place, ink: Math.max(0, Math.min(1, 0.5 + (PEN / 2 - distance) / size)) };
  });
}

// The strokes are scaled before they are inked, so a small drawing gets the same pen as a large one.
function imageOf(strokes, side) {
  const along = [0, 1].map((axis) => strokes.flat().map((point) => point[axis]));
  const [low, high] = [Math.min, Math.max].map((extreme) => along.map((values) => extreme(...values)));
  const zoom = (BOX - PEN) / (Math.max(high[0] - low[0], high[1] - low[1]) || 1);
  const fitted = (point) => point.map((value, axis) => zoom * (value - (low[axis] + high[axis]) / 2));
  const segments = strokes.flatMap((stroke) => stroke.map((point, i) => [stroke[i - 1] ?? point, point].map(fitted)));

  const pixels = paint(segments, [0, 0], FIELD);
  const mass = sum(pixels.map(({ ink }) => ink));
  const centre = [0, 1].map((axis) => sum(pixels.map(({ place, ink }) => place[axis] * ink)) / mass);
  // MNIST's middle is that of pixel 14, counted from 0, which is half a pixel beyond the field's.
  const middle = centre.map((value) => value - 0.5);
  return paint(segments, middle, side).map(({ ink }) => ink);
}

function featuresOf(image) {
  const { side, columnMajor, fullInk } = network;
  return image.map((_, j) => fullInk * image[columnMajor ? (j % side) * side + Math.floor(j / side) : j]);
}

function showInput(image) {
  const canvas = document.getElementById("input");
  canvas.width = network.side;
  canvas.height = network.side;
  const bytes = image.flatMap((ink) => [255 * ink, 255 * ink, 255 * ink, 255]);
  canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(bytes), network.side), 0, 0);
}

function showHidden(layers) {
  const rows = layers.map((a) => {
    const row = document.createElement("div");
    const largest = Math.max(1, ...a.map(Math.abs));
    row.style.setProperty("--columns", Math.ceil(Math.sqrt(a.length)));
    for (const [j, value] of a.entries()) {
      const unit = row.appendChild(document.createElement("span"));
      unit.className = value < 0 ? "below" : "above";
      unit.title = `unit ${j + 1}: ${value.toFixed(3)}`;
      unit.style.setProperty("--size", Math.abs(value) / largest);
    }
    return row;
  });
  document.getElementById("hidden").replaceChildren(...rows);
}

function showOutputs(outputs, blank) {
  const rows = document.getElementById("outputs").children;
  const best = blank ? -1 : outputs.indexOf(Math.max(...outputs));
  for (const [k, value] of outputs.entries()) {
    rows[k].classList.toggle("best", k === best);
    rows[k].style.setProperty("--size", Math.max(0, Math.min(1, value)));
    rows[k].querySelector("samp").textContent = blank ? "" : value.toFixed(2);
  }
  document.getElementById("reading").textContent = blank ? "" : rows[best].querySelector("b").textContent;
  const unsure = !blank && outputs.filter((value) => value > 0.5).length !== 1;
  document.getElementById("doubt").textContent = unsure ? "But it is unsure." : "";
}

function startPad() {
  const canvas = document.getElementById("drawing");
  const pen = canvas.getContext("2d");
  Object.assign(pen, { lineWidth: canvas.width / 16, lineCap: "round", strokeStyle: "#fff" });
  const strokes = [];

  function read() {
    const blank = strokes.length === 0;
    const image = blank ? Array(network.side ** 2).fill(0) : imageOf(strokes, network.side);
    const layers = activationsOf(featuresOf(image)).map((a) => (blank ? a.fill(0) : a));
    showInput(image);
    showOutputs(layers.pop(), blank);
    showHidden(layers);
  }

  function extend(event) {
    const zoom = canvas.width / canvas.clientWidth;
    const point = [event.offsetX, event.offsetY].map((value) => Math.max(0, Math.min(canvas.width, zoom * value)));
    const stroke = strokes.at(-1);
    pen.beginPath();
    pen.moveTo(...(stroke.at(-1) ?? [point[0] + 0.1, point[1]]));
    pen.lineTo(...point);
    pen.stroke();
    stroke.push(point);
    read();
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    strokes.push([]);
    extend(event);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.isPrimary && canvas.hasPointerCapture(event.pointerId) && strokes.length > 0) extend(event);
  });
  document.getElementById("clear").addEventListener("click", () => {
    strokes.length = 0;
    pen.clearRect(0, 0, canvas.width, canvas.height);
    read();
  });
  read();
}

startPad();
