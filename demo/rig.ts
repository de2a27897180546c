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

/** The pose that the user steers, and the one left behind by freezing. */
export class Rig {
  private frozen?: { pose: Pose; aspect: number };

  /** Freezing flies out far enough to show `maxReach` units of the frustum. */
  constructor(
    public pose: Pose,
    private readonly maxReach = 900,
  ) {}

  reset(pose: Pose): void {
    this.pose = pose;
    this.frozen = undefined;
  }

  cameras(
    { freeze, fov, far }: Pick<Settings, 'freeze' | 'fov' | 'far'>,
    viewAspect: number,
  ): Cameras {
    if (freeze && !this.frozen) {
      this.frozen = { pose: this.pose, aspect: viewAspect };
      this.pose = overlook(this.pose, Math.min(far * 0.75, this.maxReach), 0.45, 0.75);
    } else if (!freeze && this.frozen) {
      this.reset(this.frozen.pose);
    }
    const { pose, aspect } = this.frozen ?? { pose: this.pose, aspect: viewAspect };
    const outside = this.frozen ? this.pose : overlook(pose, far * 1.2, 0, 1.35);
    const lens = { fov: OBSERVER_FOV, aspect: viewAspect, far: far * 3 + outside.eye.y * 3 };
    return {
      subject: createCamera(pose, { fov, aspect, far }),
      observer: createCamera(outside, lens),
      aspect,
    };
  }
}
