import type { Mat4 } from '../../index.js';
import { checkedByGpu } from '../core/gpu-errors.js';
import { type Steps, waitFor } from '../../slices.js';

/**
 * An owner's texels: three columns of its matrix with the translation in w, three of its normal matrix with its
 * colour in w, and its matrix of the frame before.
 */
export const OWNER_TEXELS = { world: 0, normal: 3, previous: 6, count: 9 };
export const OWNERS_A_ROW = 64;
const OWNER_FLOATS = 4 * OWNER_TEXELS.count;
const ROW_FLOATS = OWNER_FLOATS * OWNERS_A_ROW;
const NORMAL = 4 * OWNER_TEXELS.normal;
const PREVIOUS = 4 * OWNER_TEXELS.previous;
/** Sending so many rows costs about as much as one more write. */
const BRIDGED_ROWS = 4;

/** What a shader would have had as uniforms, for each mesh. It is a texture, as compatibility mode has no storage in a vertex shader. */
export class OwnerTable {
  texture?: GPUTexture;
  readonly mostOwners: number;
  readonly #device: GPUDevice;
  #floats = new Float32Array(0);
  #isRowStale = new Uint8Array(0);
  #isStale = false;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.mostOwners = device.limits.maxTextureDimension2D * OWNERS_A_ROW;
  }

  *grow(owners: number): Steps {
    const device = this.#device;
    const rows = Math.ceil(owners / OWNERS_A_ROW);
    const { made, verdict } = checkedByGpu(device, () =>
      device.createTexture({
        label: 'webgpu-cull owners',
        size: [ROW_FLOATS / 4, rows],
        format: 'rgba32float',
        usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
      }),
    );
    let unused: GPUTexture | undefined = made;
    try {
      yield* waitFor(verdict);
      const old = this.#floats;
      this.#floats = new Float32Array(rows * ROW_FLOATS);
      this.#floats.set(old);
      this.#isRowStale = new Uint8Array(rows).fill(1, 0, old.length / ROW_FLOATS);
      this.#isStale = true;
      unused = this.texture;
      this.texture = made;
    } finally {
      unused?.destroy();
    }
  }

  /** `normal` has nine numbers. */
  place(owner: number, world: Mat4, normal: ArrayLike<number>): void {
    const floats = this.#floats;
    const at = this.#touch(owner);
    for (let column = 0; column < 3; column++) {
      for (let row = 0; row < 3; row++) {
        floats[at + 4 * column + row] = world[4 * column + row];
        floats[at + NORMAL + 4 * column + row] = normal[3 * column + row];
      }
      floats[at + 4 * column + 3] = world[12 + column];
    }
  }

  /** Its present matrix becomes that of the frame before. */
  settle(owner: number): void {
    const floats = this.#floats;
    const at = this.#touch(owner);
    for (let index = at; index < at + NORMAL; index++) floats[index + PREVIOUS] = floats[index];
  }

  copy(from: number, to: number): void {
    this.#floats.copyWithin(this.#touch(to), from * OWNER_FLOATS, (from + 1) * OWNER_FLOATS);
  }

  /** `texel` is that of its present matrix, or of the one before. */
  matrixOf(owner: number, texel: number): number[] {
    const at = owner * OWNER_FLOATS + 4 * texel;
    const [xx, xy, xz, x, yx, yy, yz, y, zx, zy, zz, z] = this.#floats.subarray(at, at + 12);
    return [xx, xy, xz, 0, yx, yy, yz, 0, zx, zy, zz, 0, x, y, z, 1];
  }

  paint(owner: number, { r, g, b }: { r: number; g: number; b: number }): void {
    const at = this.#touch(owner) + NORMAL + 3;
    this.#floats[at] = r;
    this.#floats[at + 4] = g;
    this.#floats[at + 8] = b;
  }

  upload(): void {
    if (!this.#isStale) return;
    const isStale = this.#isRowStale;
    for (let first = isStale.indexOf(1); first >= 0; first = isStale.indexOf(1, first)) {
      let last = first;
      for (let row = first; row <= last + BRIDGED_ROWS; row++) if (isStale[row]) last = row;
      isStale.fill(0, first, last + 1);
      this.#device.queue.writeTexture(
        { texture: this.texture!, origin: [0, first] },
        this.#floats.subarray(first * ROW_FLOATS, (last + 1) * ROW_FLOATS),
        { bytesPerRow: 4 * ROW_FLOATS },
        [ROW_FLOATS / 4, last + 1 - first],
      );
    }
    this.#isStale = false;
  }

  destroy(): void {
    this.texture?.destroy();
  }

  #touch(owner: number): number {
    this.#isRowStale[Math.floor(owner / OWNERS_A_ROW)] = 1;
    this.#isStale = true;
    return owner * OWNER_FLOATS;
  }
}
