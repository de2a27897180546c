import { vec3, type Vec3 } from 'webgpu-cull';
import { look, orbit } from '../camera.js';
import type { Rig } from '../rig.js';
import type { Settings } from '../settings.js';
import { element } from './dom.js';

const RADIANS_PER_PIXEL = 0.004;
const TAP_PIXELS = 6;
const KEYS: Partial<Record<string, Vec3>> = {
  KeyW: vec3.create(0, 0, 1),
  KeyS: vec3.create(0, 0, -1),
  KeyA: vec3.create(-1, 0, 0),
  KeyD: vec3.create(1, 0, 0),
  KeyE: vec3.create(0, 1, 0),
  KeyQ: vec3.create(0, -1, 0),
  ArrowUp: vec3.create(0, 0, 1),
  ArrowDown: vec3.create(0, 0, -1),
  ArrowLeft: vec3.create(-1, 0, 0),
  ArrowRight: vec3.create(1, 0, 0),
};

/** Steers the rig by mouse, touch and keyboard. */
export class Controls {
  private readonly pointers = new Map<number, PointerEvent>();
  private readonly held = new Map<string, Vec3>();
  private dragged = 0;
  private isFast = false;
  private movedAt = 0;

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
    // Captured, because the panel stops key events.
    addEventListener('keydown', (event) => this.press(event), true);
    addEventListener('keyup', (event) => this.press(event), true);
    addEventListener('blur', () => this.held.clear());
  }

  /** Applies the held keys up to now. Key events call it too, so a slow frame loses no press. */
  advance(): void {
    const now = performance.now();
    const seconds = Math.min((now - this.movedAt) / 1000, 0.5);
    this.movedAt = now;
    element('reset').hidden = !this.rig.hasMoved;
    const speed = (40 + this.rig.pose.eye.y) * (this.isFast ? 4 : 1);
    for (const direction of this.held.values()) {
      this.rig.move(vec3.scale(direction, speed * seconds), this.isOrbit);
    }
  }

  private get isOrbit(): boolean {
    return this.settings.controls === 'orbit';
  }

  private press(event: KeyboardEvent): void {
    this.advance();
    this.isFast = event.shiftKey;
    if (event.type === 'keyup') this.held.delete(event.code);
    const direction = KEYS[event.code];
    if (event.type === 'keyup' || !direction || event.ctrlKey || event.metaKey || event.altKey)
      return;
    // A dropdown or a number that has the focus keeps the arrows, but a letter must not pick an option.
    const isInControl =
      event.target instanceof Element && event.target.matches('select, input:not([type=checkbox])');
    if (isInControl && event.code.startsWith('Arrow')) return;
    event.preventDefault();
    this.held.set(event.code, direction);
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
