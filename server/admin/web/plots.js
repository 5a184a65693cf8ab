// Line plots of the server's recent history.

const GRID = "#2d3643";
const LABEL = "#93a0b2";
const SPAN_S = 120;

/** Clears a canvas and sizes it to the page. Returns its context and its size in CSS pixels. */
export function prepare(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  return { context, width, height };
}

/** The least of 1, 2, 5, 10, 20 and so on, or their tenths, that is at least `value`. */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((step) => step * power >= value);
}

/** Each of `lines` has a label, a colour and the `field` of the samples that it draws. */
export function drawPlot(canvas, samples, lines, unit) {
  const { context, width, height } = prepare(canvas);
  const [left, top, bottom] = [72, 20, height - 18];
  const values = lines.flatMap(({ field }) => samples.map((sample) => sample[field]));
  const ceiling = roundUp(Math.max(0.1, ...values));
  const newest = samples.length ? samples[samples.length - 1].uptime_s : 0;
  const x = (sample) => width - ((newest - sample.uptime_s) / SPAN_S) * (width - left);
  const y = (value) => bottom - (value / ceiling) * (bottom - top);

  context.textAlign = "right";
  for (const value of [0, ceiling / 2, ceiling]) {
    context.fillStyle = GRID;
    context.fillRect(left, y(value), width - left, 1);
    context.fillStyle = LABEL;
    context.fillText(`${value} ${unit}`, left - 6, y(value) + 4);
  }
  context.fillText("now", width, height - 3);
  context.textAlign = "left";
  context.fillText(`${SPAN_S} s ago`, left, height - 3);

  let legend = left;
  context.lineWidth = 1.5;
  for (const { label, colour, field } of lines) {
    context.fillStyle = context.strokeStyle = colour;
    context.fillText(label, legend, 11);
    legend += context.measureText(label).width + 16;
    context.beginPath();
    for (const sample of samples) {
      if (x(sample) >= left) context.lineTo(x(sample), y(sample[field]));
    }
    context.stroke();
  }
}
