import { vec3 } from 'webgpu-cull';
import { look, orbit } from '../camera.js';
import type { Rig } from '../rig.js';
import type { Settings } from '../settings.js';
import { element } from './dom.js';
import { HeldKeys } from './held-keys.js';

const RADIANS_PER_PIXEL = 0.004;
const TAP_PIXELS = 6;

/** Steers the rig by mouse, touch and keyboard. */
export class Controls {
  private readonly pointers = new Map<number, PointerEvent>();
  private readonly keys = new HeldKeys(() => this.advance());
  private dragged = 0;

  /** `onTap` gets a point of either canvas, with coordinates from -1 to 1. */
  constructor(
    private readonly rig: Rig,
    private readonly settings: Pick<Settings, 'controls'>,
    onTap?: (x: number, y: number, isInset: boolean) => void,
  ) {
    const canvas = element('view');
    const inset = element('inset');
    canvas.addEventListener('pointerdown', (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.dragged = this.pointers.size === 0 ? 0 : Infinity;
      this.pointers.set(event.pointerId, event);
    });
    canvas.addEventListener('pointermove', (event) => this.drag(event));
    canvas.addEventListener('lostpointercapture', (event) => this.pointers.delete(event.pointerId));
    for (const target of [canvas, inset]) {
      target.addEventListener('click', ({ offsetX, offsetY }) => {
        const x = offsetX / target.clientWidth;
        const y = offsetY / target.clientHeight;
        if (target === inset || this.dragged <= TAP_PIXELS)
          onTap?.(2 * x - 1, 1 - 2 * y, target === inset);
      });
    }
    element('reset').addEventListener('click', () => {
      rig.reset();
      canvas.focus();
    });
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    canvas.addEventListener(
      'wheel',
      (event) => {
        event.preventDefault();
        this.dolly(Math.exp(event.deltaY * 0.001));
      },
      { passive: false },
    );
  }

  /** Applies the held keys up to now. */
  advance(): void {
    const { step } = this.keys.take();
    const speed = 40 + this.rig.pose.eye.y;
    if (vec3.length(step) > 0) this.rig.move(vec3.scale(step, speed), this.isOrbit);
    element('reset').hidden = !this.rig.hasMoved;
  }

  private get isOrbit(): boolean {
    return this.settings.controls === 'orbit';
  }

  private drag(event: PointerEvent): void {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    this.pointers.set(event.pointerId, event);
    const x = event.clientX - last.clientX;
    const y = event.clientY - last.clientY;
    this.dragged += Math.hypot(x, y);
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (other) {
      const gap = (to: PointerEvent): number =>
        Math.max(1, Math.hypot(to.clientX - other.clientX, to.clientY - other.clientY));
      this.dolly(gap(last) / gap(event));
      this.pan(x / 2, y / 2);
    } else if (event.buttons > 1 || event.shiftKey) {
      this.pan(x, y);
    } else {
      const turn = this.isOrbit ? orbit : look;
      this.rig.pose = turn(this.rig.pose, -x * RADIANS_PER_PIXEL, y * RADIANS_PER_PIXEL);
    }
  }

  private pan(x: number, y: number): void {
    const metresPerPixel = this.rig.pose.distance / innerHeight;
    this.rig.move(vec3.scale(vec3.create(-x, 0, y), metresPerPixel), true);
  }

  private dolly(factor: number): void {
    const { pose } = this.rig;
    const ahead = vec3.create(0, 0, -Math.log(factor) * pose.distance);
    if (this.isOrbit) this.rig.zoom(factor);
    else this.rig.move(ahead, false);
  }
}
