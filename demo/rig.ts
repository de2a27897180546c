import { createCamera, overlook, type Camera, type Pose } from './camera.js';
import type { Settings } from './settings.js';

const OBSERVER_FOV = 55;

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
  private reach = 0;

  /** Freezing flies out far enough to show `maxReach` units of the frustum. */
  constructor(
    public start: Pose,
    private readonly maxReach = 900,
  ) {}

  get pose(): Pose {
    const { subject = this.start, frozen } = this.steering;
    return frozen ? (frozen.observer ?? overlook(subject, this.reach, 0.45, 0.75)) : subject;
  }

  set pose(pose: Pose) {
    const { steering } = this;
    if (steering.frozen) steering.frozen.observer = pose;
    else steering.subject = pose;
  }

  get hasMoved(): boolean {
    const { subject, frozen } = this.steering;
    return (frozen?.observer ?? subject) !== undefined;
  }

  /** Takes back the observer's moves or, if it has none, the subject's. */
  reset(): void {
    const { steering } = this;
    if (steering.frozen?.observer) steering.frozen.observer = undefined;
    else steering.subject = undefined;
  }

  cameras(
    { freeze, fov, far }: Pick<Settings, 'freeze' | 'fov' | 'far'>,
    viewAspect: number,
  ): Cameras {
    const { steering } = this;
    this.reach = Math.min(far * 0.75, this.maxReach);
    steering.frozen = freeze ? (steering.frozen ?? { aspect: viewAspect }) : undefined;
    const pose = steering.subject ?? this.start;
    const aspect = steering.frozen?.aspect ?? viewAspect;
    const outside = freeze ? this.pose : overlook(pose, far * 1.2, 0, 1.35);
    const lens = { fov: OBSERVER_FOV, aspect: viewAspect, far: far * 3 + outside.eye.y * 3 };
    return {
      subject: createCamera(pose, { fov, aspect, far }),
      observer: createCamera(outside, lens),
      aspect,
    };
  }
}
