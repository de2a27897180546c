import { drawFrame, IMAGE_SIZE, openSides, type Side, type Way } from './side.js';

/** Where boxes meet at equal depth, the order of drawing shows. */
const EXACT = { steps: 0, pixels: 8 };
const VISIBLE_STEPS = 8;
/** Far enough apart that a way shows if it misses what has moved. */
const FRAMES = [0, 1, 40];

function toleranceOf({ mayChange }: Way): typeof EXACT {
  return mayChange ? { steps: VISIBLE_STEPS, pixels: mayChange * IMAGE_SIZE ** 2 } : EXACT;
}

async function readPicture({ renderer, image }: Side): Promise<Uint32Array> {
  const bytes = await renderer.readRenderTargetPixelsAsync(image, 0, 0, IMAGE_SIZE, IMAGE_SIZE);
  return new Uint32Array(bytes.buffer);
}

function stepsBetween(a: number, b: number): number {
  const stepsAt = (shift: number): number => Math.abs(((a >> shift) & 255) - ((b >> shift) & 255));
  return Math.max(...[0, 8, 16, 24].map(stepsAt));
}

/** Throws unless each side's latest picture is that of the first. */
export async function comparePictures(
  [stock, ...others]: readonly Side[],
  mayBeBlank = false,
): Promise<void> {
  const expected = await readPicture(stock);
  if (!mayBeBlank && new Set(expected).size < 2) throw new Error('The image is blank');
  for (const side of others) {
    const { steps, pixels } = toleranceOf(side.way);
    const actual = await readPicture(side);
    const wrong = actual.filter((pixel, at) => stepsBetween(pixel, expected[at]) > steps).length;
    if (wrong > pixels) throw new Error(`${side.way.name} changes ${wrong} pixels`);
  }
}

/** Draws a few frames in each way, and throws unless all end with the picture of the first. */
export async function checkPictures(
  device: GPUDevice,
  ways: readonly Way[],
  mayBeBlank = false,
): Promise<void> {
  const sides = await openSides(device, ways);
  for (const side of sides) {
    for (const frame of FRAMES) await drawFrame(side, frame);
    await side.way.check?.(side);
  }
  await comparePictures(sides, mayBeBlank);
  for (const side of sides) await side.dispose();
}
