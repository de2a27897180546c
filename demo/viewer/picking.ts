import { type PerspectiveCamera, Raycaster, Vector2 } from 'three/webgpu';
import { element } from '../ui/dom.js';

const TAP_PIXELS = 6;
/** Lines and points are hit within these shares of the camera's depth. The narrow one lets faces win over their edges. */
const LINE_REACHES = [1 / 2000, 1 / 200];

/** For each click or tap of the canvas that was no drag, calls back with the rays to try in turn. */
export function watchClicks(
  camera: PerspectiveCamera,
  onClick: (raycasters: Raycaster[]) => void,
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
    const raycasters = LINE_REACHES.map((reach) => {
      const raycaster = new Raycaster();
      raycaster.setFromCamera(new Vector2(2 * x - 1, 1 - 2 * y), camera);
      raycaster.params.Line.threshold = reach * camera.far;
      raycaster.params.Points.threshold = reach * camera.far;
      return raycaster;
    });
    onClick(raycasters);
  });
}
