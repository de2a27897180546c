import { centeredBox, type CenteredBox } from 'webgpu-cull';
import type { Pose } from '../camera.js';
import { pack, type Geometry, type Model } from './geometry.js';

/** Where an instance stands on the ground, and its scale along its own axes. */
export interface Placement {
  readonly x: number;
  readonly z: number;
  readonly yaw: number;
  readonly width: number;
  readonly height: number;
  readonly depth: number;
}

/** Covers the rounding of a box to f32. */
const BOX_PAD = 0.01;

/** The instances of a scene, on the CPU. */
export class Scene {
  readonly geometry: Geometry;
  readonly matrices: Float32Array<ArrayBuffer>;
  readonly meshIds: Uint32Array;
  /** A world centre and extents for each instance, for culling on the CPU. */
  readonly boxes: Float32Array;
  /** Half the side of the square that the instances fill. */
  radius = 0;
  /** The instances with an id below this move. */
  movingCount = 0;
  /** Places the moving instances for a time in seconds. */
  animate?: (seconds: number) => void;
  private added = 0;
  private readonly meshBoxes: CenteredBox[];

  constructor(
    readonly name: 'city' | 'field',
    readonly count: number,
    private readonly models: readonly Model[],
    readonly startPose: Pose,
  ) {
    this.geometry = pack(models);
    this.meshBoxes = this.geometry.meshes.map(({ bounds }) => centeredBox.fromAabb(bounds));
    this.matrices = new Float32Array(count * 16);
    this.meshIds = new Uint32Array(count);
    this.boxes = new Float32Array(count * 6);
  }

  /** The share of `count` that has been added. */
  get progress(): number {
    return this.added / this.count;
  }

  /** Adds an instance, unless the scene is full. */
  add(model: Model, placement: Placement): void {
    if (this.added === this.count) return;
    this.meshIds[this.added] = this.models.indexOf(model);
    this.place(this.added++, placement);
  }

  place(id: number, { x, z, yaw, width, height, depth }: Placement): void {
    const cos = Math.cos(yaw);
    const sin = Math.sin(yaw);
    // prettier-ignore
    const matrix = [
      cos * width, 0, -sin * width, 0,
      0, height, 0, 0,
      sin * depth, 0, cos * depth, 0,
      x, 0, z, 1,
    ];
    this.matrices.set(matrix, id * 16);
    const { center, extents } = centeredBox.transform(this.meshBoxes[this.meshIds[id]], matrix);
    this.boxes.set(
      [center.x, center.y, center.z, extents.x + BOX_PAD, extents.y + BOX_PAD, extents.z + BOX_PAD],
      id * 6,
    );
  }
}
