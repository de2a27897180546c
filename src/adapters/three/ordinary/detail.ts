// How large things are on screen, by the culler's own measure: as if they were at its centre.

import { type Mat4, mat4, type Vec3, vec3 } from '../../../index.js';
import type { Pass } from '../../core/engine.js';
import type { SceneOptions } from '../../core/options.js';

/** Chooses LODs, and finds what is too small, for one render. A shadow goes by its own texels, and leaves nothing out. */
export class Detail {
  readonly #eye: Vec3;
  readonly #isPerspective: boolean;
  /** The pixels of one unit, at a distance of 1. */
  readonly #pixelScale: number;
  readonly #errorPixels: number;
  readonly #minPixels: number;

  /** Nothing if all is drawn in full. */
  static of(pass: Pass, { lods, minPixels }: SceneOptions): Detail | undefined {
    const { state } = pass;
    if ((!lods && minPixels === 0) || state.seesAll) return undefined;
    const { viewMatrix, projectionMatrix: p, viewport } = state;
    const scale = Math.max(Math.abs(p[0]) * viewport.width, Math.abs(p[5]) * viewport.height) / 2;
    return new Detail(viewMatrix, p[11], scale, lods?.pixels ?? 0, pass.shadow ? 0 : minPixels);
  }

  private constructor(view: Mat4, wByDepth: number, scale: number, error: number, least: number) {
    this.#eye = vec3.fromArray(mat4.invert(view), 12);
    this.#isPerspective = wByDepth !== 0;
    // three.js takes a camera's scale out of its view matrix.
    this.#pixelScale = scale / (Math.abs(wByDepth) || 1);
    this.#errorPixels = error;
    this.#minPixels = least;
  }

  /** `spheres` has a centre and a radius from `at`. */
  isTooSmall(spheres: ArrayLike<number>, at: number): boolean {
    return (
      this.#minPixels > 0 && 2 * spheres[at + 3] < this.#minPixels * this.#pixelSize(spheres, at)
    );
  }

  /** `errors` has those of its LODs, and `scale` makes world units of them. */
  lodOf(errors: readonly number[], scale: number, spheres: ArrayLike<number>, at: number): number {
    const allowed = (this.#errorPixels * this.#pixelSize(spheres, at)) / scale;
    let lod = 0;
    while (lod + 1 < errors.length && errors[lod + 1] < allowed) lod++;
    return lod;
  }

  /** In the world, at the nearest point of the sphere. */
  #pixelSize(spheres: ArrayLike<number>, at: number): number {
    if (!this.#isPerspective) return 1 / this.#pixelScale;
    const x = spheres[at] - this.#eye.x;
    const y = spheres[at + 1] - this.#eye.y;
    const z = spheres[at + 2] - this.#eye.z;
    return (Math.sqrt(x * x + y * y + z * z) - spheres[at + 3]) / this.#pixelScale;
  }
}
