import { type PerspectiveCamera, Raycaster, Vector2 } from 'three/webgpu';
import { element } from '../ui/dom.js';

const TAP_PIXELS = 6;
/** Lines and points are hit within this share of the camera's depth. */
const LINE_REACH = 1 / 2000;

/** Calls back with the ray through each click or tap of the canvas that was no drag. */
export function watchClicks(
  camera: PerspectiveCamera,
  onRay: (raycaster: Raycaster) => void,
): void {
  const canvas = element('view');
  let travelled = 0;
  let last: PointerEvent | undefined;
  canvas.addEventListener('pointerdown', (event) => {
    travelled = event.isPrimary ? 0 : Infinity;
    last = event;
  });
  canvas.addEventListener('pointermove', (event) => {
    if (last) travelled += Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  });
  canvas.addEventListener('click', ({ offsetX, offsetY }) => {
    if (travelled > TAP_PIXELS) return;
    const x = offsetX / canvas.clientWidth;
    const y = offsetY / canvas.clientHeight;
    const raycaster = new Raycaster();
    raycaster.setFromCamera(new Vector2(2 * x - 1, 1 - 2 * y), camera);
    raycaster.params.Line.threshold = LINE_REACH * camera.far;
    raycaster.params.Points.threshold = LINE_REACH * camera.far;
    onRay(raycaster);
  });
}
