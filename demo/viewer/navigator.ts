import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { Box3, PerspectiveCamera, Sphere, Vector3 } from 'three/webgpu';
import { element } from '../ui/dom.js';
import { HeldKeys } from '../ui/held-keys.js';
import type { Model, Viewpoint } from './model.js';
import type { Settings } from './settings.js';
import type { World } from './world.js';

type Controls = Settings['controls'];

const FOV = 50;
/** Walking crosses the model in about this time. */
const CROSSING_SECONDS = 30;
/** With 24 bits of depth, a nearer plane would make surfaces flicker. */
const NEAR_SHARE = 1 / 4000;
/** In radii of the world. */
const MOST_DISTANCE = 12;
/** Walking is an orbit round a point that is this near, as a share of the model. */
const WALKING_PIVOT = 1 / 1000;

/** Both start outside all the copies. `size` is the diagonal of one. */
function viewsRound(bounds: Box3, size: number, aspect: number): Record<Controls, Viewpoint> {
  const { center, radius } = bounds.getBoundingSphere(new Sphere());
  const distance = (2.2 * radius) / Math.min(aspect, 1);
  const eye = new Vector3(0.5, 0.45, 0.75).setLength(distance).add(center);
  const height = bounds.min.y + Math.min(1.7, bounds.max.y - bounds.min.y, size / 8) + size / 200;
  const entrance = new Vector3(center.x, height, bounds.max.z + size / 8);
  return {
    orbit: { eye, target: center },
    walk: { eye: entrance, target: center.clone().setY(height) },
  };
}

/** Steers the camera through a world of any size. */
export class Navigator {
  readonly camera = new PerspectiveCamera(FOV);
  private readonly orbit = new OrbitControls(this.camera, element('view'));
  private readonly keys = new HeldKeys();
  private views?: Record<Controls, Viewpoint>;
  private kind: Controls = 'orbit';
  private size = 1;
  private readonly world = new Sphere();
  /** Where it was when it flew out, and where it then flew to. */
  private flight?: {
    readonly from: Viewpoint;
    readonly to: Viewpoint;
    readonly wasAtStart: boolean;
  };
  private isGoingAhead = false;

  constructor(private readonly onMove: () => void) {
    const forward = element('forward');
    this.orbit.addEventListener('change', () => this.noteMove());
    element('reset').addEventListener('click', () => {
      this.reset();
      element('view').focus();
    });
    element('view').addEventListener('wheel', ({ deltaY }) => {
      if (this.kind === 'walk') this.move(new Vector3(0, 0, -deltaY / 400));
    });
    forward.addEventListener('pointerdown', ({ pointerId }) => {
      forward.setPointerCapture(pointerId);
      this.isGoingAhead = true;
    });
    forward.addEventListener('lostpointercapture', () => (this.isGoingAhead = false));
    forward.addEventListener('contextmenu', (event) => event.preventDefault());
  }

  /** Goes to the start of a world. */
  enter(model: Model, { bounds, shift }: World, aspect: number): void {
    const { views } = model;
    const shifted = ({ eye, target }: Viewpoint): Viewpoint => ({
      eye: eye.clone().add(shift),
      target: target.clone().add(shift),
    });
    this.size = model.bounds.getSize(new Vector3()).length();
    this.views = views
      ? { orbit: shifted(views.orbit), walk: shifted(views.walk) }
      : viewsRound(bounds, this.size, aspect);
    bounds.getBoundingSphere(this.world);
    this.flight = undefined;
    this.reset();
  }

  use(kind: Controls): void {
    if (kind === this.kind) return;
    const isWalking = kind === 'walk';
    this.kind = kind;
    this.orbit.enableZoom = !isWalking;
    this.orbit.enablePan = !isWalking;
    this.orbit.rotateSpeed = isWalking ? -0.3 : 1;
    element('forward').hidden = !isWalking;
    this.reset();
  }

  /** Gives a copy of the camera, and flies to where its frustum shows. */
  flyOut(): PerspectiveCamera {
    const left = this.camera.clone();
    const ahead = left.getWorldDirection(new Vector3());
    const toMiddle = left.position.distanceTo(this.world.center);
    const reach = Math.min(toMiddle + this.world.radius, left.far);
    const target = left.position.clone().addScaledVector(ahead, 0.3 * reach);
    const back = ahead.clone().setY(0).normalize().negate().applyAxisAngle(left.up, 0.9);
    const eye = back
      .setY(0.9)
      .setLength(reach / Math.min(left.aspect, 1))
      .add(target);
    const from = { eye: left.position.clone(), target: this.pivotAhead(ahead) };
    this.flight = { from, to: { eye, target }, wasAtStart: Boolean(element('reset').hidden) };
    this.reset();
    return left;
  }

  flyBack(): void {
    const { flight } = this;
    this.flight = undefined;
    if (flight?.wasAtStart) this.reset();
    else if (flight) this.goTo(flight.from);
  }

  /** Applies the held keys, and fits the depth range to the world. */
  advance(aspect: number): void {
    const { camera, world } = this;
    const { step, seconds } = this.keys.take();
    const moved = new Vector3().copy(step);
    if (this.isGoingAhead) moved.z += seconds;
    if (moved.lengthSq() > 0) this.move(moved);
    const toMiddle = camera.position.distanceTo(world.center);
    if (aspect !== camera.aspect) this.onMove();
    camera.aspect = aspect;
    // A frozen frustum's outline reaches beyond the world.
    camera.far = (toMiddle + world.radius) * (this.flight ? 3 : 1.01);
    camera.near = Math.max(
      (toMiddle - world.radius) / 4,
      Math.min(camera.far, 3 * this.size) * NEAR_SHARE,
    );
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  private pivotAhead(ahead: Vector3): Vector3 {
    const { position } = this.camera;
    if (this.kind === 'orbit') return this.orbit.target.clone();
    return position.clone().addScaledVector(ahead, this.size / 4);
  }

  private reset(): void {
    if (this.views) this.goTo(this.flight?.to ?? this.views[this.kind]);
    element('reset').hidden = true;
  }

  private goTo({ eye, target }: Viewpoint): void {
    const { camera, orbit } = this;
    const distance = this.kind === 'walk' ? WALKING_PIVOT * this.size : eye.distanceTo(target);
    camera.position.copy(eye);
    orbit.target.subVectors(target, eye).setLength(distance).add(eye);
    orbit.minDistance = (WALKING_PIVOT * this.size) / 2;
    orbit.maxDistance = Math.max(MOST_DISTANCE * this.world.radius, distance);
    orbit.update();
    this.noteMove();
  }

  /** By x to the right, y upwards and z ahead, in seconds of walking. */
  private move({ x, y, z }: Vector3): void {
    const { camera, orbit, world } = this;
    const right = new Vector3(1, 0, 0).applyQuaternion(camera.quaternion);
    const ahead = camera.up.clone().cross(right);
    const step = right.multiplyScalar(x).addScaledVector(ahead, z).addScaledVector(camera.up, y);
    step.multiplyScalar(this.size / CROSSING_SECONDS);
    const room = new Box3().setFromCenterAndSize(
      world.center,
      new Vector3().setScalar(4 * MOST_DISTANCE * world.radius),
    );
    if (!room.containsPoint(step.clone().add(camera.position))) return;
    camera.position.add(step);
    orbit.target.add(step);
    this.noteMove();
  }

  private noteMove(): void {
    element('reset').hidden = false;
    this.onMove();
  }
}
