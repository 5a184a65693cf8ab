// The level from above, with +X to the right and +Z down, and the cars on it.

import { prepare, roundUp } from "./plots.js";

const MARGIN = 14;
const MOST_NAMES = 16;

function trace(context, numbers, start, end) {
  context.beginPath();
  for (let i = start; i < end; i += 2) context.lineTo(numbers[i], numbers[i + 1]);
}

/** The ground is drawn once for each level and size, because it can have many triangles. */
function paintGround(outline, width, height) {
  const [minX, minZ, maxX, maxZ] = outline.bounds;
  const scale = Math.min((width - 2 * MARGIN) / Math.max(1, maxX - minX),
                         (height - 2 * MARGIN) / Math.max(1, maxZ - minZ));
  const left = (width - scale * (minX + maxX)) / 2;
  const top = (height - scale * (minZ + maxZ)) / 2;
  const picture = new OffscreenCanvas(width * devicePixelRatio, height * devicePixelRatio);
  const context = picture.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.transform(scale, 0, 0, scale, left, top);
  context.lineJoin = "round";

  context.lineWidth = 1 / scale;
  for (const triangle of outline.triangles) {
    context.fillStyle = context.strokeStyle = triangle[6];
    trace(context, triangle, 0, 6);
    context.closePath();
    context.fill();
    context.stroke();
  }
  context.lineWidth = Math.max(outline.road_width, 6 / scale);
  context.strokeStyle = "#566173";
  trace(context, outline.route, 0, outline.route.length);
  context.stroke();
  return { outline, width, height, picture, scale, left, top };
}

function drawScaleBar(context, scale, height) {
  const metres = roundUp(50 / scale);
  context.fillStyle = "#93a0b2";
  context.fillRect(0, height - 2, metres * scale, 2);
  context.fillText(`${metres} m`, 0, height - 7);
}

let ground = {};

/** Each of `cars` is [x, z, player id]; `names` has the ids of people. */
export function drawMap(canvas, outline, cars, names) {
  const { context, width, height } = prepare(canvas);
  if (!width || !height) return;
  if (ground.outline !== outline || ground.width !== width || ground.height !== height) {
    ground = paintGround(outline, width, height);
  }
  const { picture, scale, left, top } = ground;
  context.drawImage(picture, 0, 0, width, height);
  drawScaleBar(context, scale, height);

  const radius = cars.length > 200 ? 2 : 3.5;
  for (const people of [false, true]) {
    context.fillStyle = people ? "#f5a623" : "#8fd0ff";
    for (const [x, z, player] of cars) {
      if (names.has(player) !== people) continue;
      context.beginPath();
      context.arc(left + x * scale, top + z * scale, radius, 0, 2 * Math.PI);
      context.fill();
      if (people && names.size <= MOST_NAMES) {
        context.fillText(names.get(player), left + x * scale + 7, top + z * scale + 4);
      }
    }
  }
}
