import { vec3, type Vec3 } from 'webgpu-cull';

const FAST = 4;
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

/** The keys that move a camera. It adds up how long each is held, so a slow frame loses no press. */
export class HeldKeys {
  private readonly held = new Map<string, Vec3>();
  private isFast = false;
  private countedAt = 0;
  private step = vec3.create(0, 0, 0);
  private seconds = 0;

  /** `onKey` may take the step so far, so that a press shows before the next frame. */
  constructor(private readonly onKey?: () => void) {
    // Captured, because the panel stops key events.
    addEventListener('keydown', (event) => this.press(event), true);
    addEventListener('keyup', (event) => this.press(event), true);
    addEventListener('blur', () => this.held.clear());
  }

  /** Since the last call. `step` has x to the right, y upwards and z ahead, in seconds at the usual speed. */
  take(): { step: Vec3; seconds: number } {
    this.count();
    const { step, seconds } = this;
    this.step = vec3.create(0, 0, 0);
    this.seconds = 0;
    return { step, seconds };
  }

  private count(): void {
    const now = performance.now();
    const seconds = Math.min((now - this.countedAt) / 1000, 0.5);
    this.countedAt = now;
    this.seconds += seconds;
    for (const direction of this.held.values())
      this.step = vec3.addScaled(this.step, direction, seconds * (this.isFast ? FAST : 1));
  }

  private press(event: KeyboardEvent): void {
    this.count();
    this.onKey?.();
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
}
