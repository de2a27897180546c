import type { Vec3 } from 'webgpu-cull';
import {
  confine,
  createCamera,
  look,
  move,
  overlook,
  zoom,
  type Camera,
  type Limits,
  type Pose,
} from './camera.js';
import type { Settings } from './settings.js';

const OBSERVER_FOV = 55;
/** How many times as far as the subject the observer sees. */
const OBSERVER_SIGHT = 3;
/** In radians, for a climb from the ground to the limit. */
const CLIMB_TILT = 0.55;

export interface Cameras {
  /** The camera that is culled for. */
  readonly subject: Camera;
  /** Looks at the subject from outside: in the inset, or in the main view while frozen. */
  readonly observer: Camera;
  /** The subject's, which the inset shares. */
  readonly aspect: number;
}

/** What the user has done to the cameras. A pose is absent until it has been steered. */
export interface Steering {
  subject?: Pose;
  /** The subject keeps the aspect that it had, and the observer is steered in its place. */
  frozen?: { readonly aspect: number; observer?: Pose };
}

/** The pose that the user steers, and the one left behind by freezing. */
export class Rig {
  steering: Steering = {};
  /** Half the side of the square that the scene fills. */
  sceneRadius = Infinity;
  private far = Infinity;

  /** Freezing flies out far enough to show `maxReach` units of the frustum. */
  constructor(
    public start: Pose,
    private readonly maxReach = 900,
  ) {}

  get pose(): Pose {
    const { frozen } = this.steering;
    if (!frozen) return this.subject;
    if (frozen.observer) return confine(frozen.observer, this.limits);
    return overlook(this.subject, Math.min(this.far * 0.75, this.maxReach), 0.45, 0.75);
  }

  set pose(pose: Pose) {
    const { steering } = this;
    const confined = confine(pose, this.limits);
    if (steering.frozen) steering.frozen.observer = confined;
    else steering.subject = confined;
  }

  /** Whether the camera that is steered now has left its start. */
  get hasMoved(): boolean {
    const { subject, frozen } = this.steering;
    return (frozen ? frozen.observer : subject) !== undefined;
  }

  /** Takes back the moves of the camera that is steered now. A frozen one stays where it is. */
  reset(): void {
    const { steering } = this;
    if (steering.frozen) steering.frozen.observer = undefined;
    else steering.subject = undefined;
  }

  /** Climbing also tilts the view down, as a level one would leave the scene below its edge. */
  move(step: Vec3, isLevel: boolean): void {
    const { pose, limits } = this;
    const moved = confine(move(pose, step, isLevel), limits);
    const climb = step.y === 0 ? 0 : (moved.eye.y - pose.eye.y) / limits.height;
    this.pose = look(moved, 0, climb * CLIMB_TILT);
  }

  zoom(factor: number): void {
    this.pose = zoom(this.pose, factor, this.limits);
  }

  cameras(
    { freeze, fov, far }: Pick<Settings, 'freeze' | 'fov' | 'far'>,
    viewAspect: number,
  ): Cameras {
    const { steering } = this;
    this.far = far;
    steering.frozen = freeze ? (steering.frozen ?? { aspect: viewAspect }) : undefined;
    const { subject } = this;
    const aspect = steering.frozen?.aspect ?? viewAspect;
    const outside = freeze ? this.pose : overlook(subject, far * 1.2, 0, 1.35);
    const observerFar = (far + outside.eye.y) * OBSERVER_SIGHT;
    return {
      subject: createCamera(subject, { fov, aspect, far }),
      observer: createCamera(outside, { fov: OBSERVER_FOV, aspect: viewAspect, far: observerFar }),
      aspect,
    };
  }

  /** Confined when it is read too, as a link or a nearer far plane can leave it outside. */
  private get subject(): Pose {
    const { subject } = this.steering;
    return subject ? confine(subject, this.limitsFor(this.far)) : this.start;
  }

  /** Those of the camera that is steered now. */
  private get limits(): Limits {
    return this.limitsFor(this.steering.frozen ? this.far * OBSERVER_SIGHT : this.far);
  }

  /** The fog is complete at `far`, so a camera stays near enough to see the scene through it. */
  private limitsFor(far: number): Limits {
    return {
      halfWidth: this.sceneRadius + far / 3,
      height: Math.max(far / 3, this.start.eye.y),
      distance: Math.max(far / 2, this.start.distance),
    };
  }
}
