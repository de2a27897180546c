// What occlusion must find, by visiting every pixel in f64. It shares nothing with src.
import { projectionOf, type TestCamera } from './cameras.js';

/** Depths in rows from the top, one array for each sample. */
export interface DepthImage {
  readonly width: number;
  readonly height: number;
  readonly samples: readonly Float32Array<ArrayBuffer>[];
}

/** The farthest depth in each square of `side` pixels, negated if depth is reversed. */
export function referenceLevel(
  { width, height, samples }: DepthImage,
  side: number,
  reversed: boolean,
) {
  const columns = Math.ceil(width / side);
  const rows = Math.ceil(height / side);
  const texels = new Float64Array(columns * rows).fill(-Infinity);
  for (const depths of samples) {
    for (let y = 0; y < height; y++) {
      const row = Math.floor(y / side) * columns;
      for (let x = 0; x < width; x++) {
        const at = row + Math.floor(x / side);
        const value = reversed ? -depths[y * width + x] : depths[y * width + x];
        if (value > texels[at]) texels[at] = value;
      }
    }
  }
  return { columns, rows, texels };
}

/** What a depth texture holds for a surface this far in front of the camera. */
export function storedDepth(camera: TestCamera, distance: number): number {
  const lens = projectionOf(camera);
  const z = (lens[14] - lens[10] * distance) / (lens[15] - lens[11] * distance);
  return camera.depth === 'minus-one-to-one' ? (z + 1) / 2 : z;
}

/** A point's place on the screen in pixels, and its distance in front of the camera. */
function project({ eye, axes, window, orthographic, viewport }: TestCamera, point: number[]) {
  const [right, up, back] = [0, 3, 6].map((row) =>
    point.reduce((sum, at, i) => sum + (at - eye[i]) * axes[row + i], 0),
  );
  const scale = orthographic ? 1 : -back;
  const { x = 0, y = 0, width, height }: typeof viewport & { x?: number; y?: number } = viewport;
  return {
    x: x + ((right / scale - window[0]) / (window[1] - window[0])) * width,
    y: y + ((window[3] - up / scale) / (window[3] - window[2])) * height,
    distance: -back,
  };
}

/**
 * A box is `shown` if a pixel under its screen rectangle is no nearer than its nearest corner, and
 * `hidden` if every pixel there and well around it is clearly nearer. Otherwise either is right.
 */
export function referenceVerdict(
  camera: TestCamera,
  image: DepthImage,
  center: number[],
  extents: number[],
) {
  const corners = Array.from({ length: 8 }, (_, corner) =>
    project(
      camera,
      center.map((at, i) => at + ((corner >> i) & 1 ? extents[i] : -extents[i])),
    ),
  );
  const nearest = Math.min(...corners.map(({ distance }) => distance));
  if (nearest <= camera.near) return 'shown';
  const drawn = { x: 0, y: 0, ...camera.viewport };
  const xs = corners.map(({ x }) => x);
  const ys = corners.map(({ y }) => y);
  const left = Math.max(Math.min(...xs), drawn.x);
  const right = Math.min(Math.max(...xs), drawn.x + drawn.width);
  const top = Math.max(Math.min(...ys), drawn.y);
  const bottom = Math.min(Math.max(...ys), drawn.y + drawn.height);
  if (left >= right || top >= bottom || nearest >= camera.far) return 'either';

  const sign = camera.depth === 'reversed' ? -1 : 1;
  const showsThrough = (border: number, distance: number) => {
    const limit = sign * storedDepth(camera, distance);
    for (
      let y = Math.max(Math.floor(top - border), 0);
      y < Math.min(bottom + border, image.height);
      y++
    ) {
      for (
        let x = Math.max(Math.floor(left - border), 0);
        x < Math.min(right + border, image.width);
        x++
      )
        if (image.samples.some((depths) => sign * depths[y * image.width + x] >= limit))
          return true;
    }
    return false;
  };
  if (showsThrough(0, nearest)) return 'shown';
  const border = 4 + Math.max(right - left, bottom - top);
  return showsThrough(border, Math.max(nearest - 0.5, camera.near)) ? 'either' : 'hidden';
}
