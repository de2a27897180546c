import { type Camera, type Material, Matrix4, type Object3D, Vector4 } from 'three/webgpu';
import { hasHooks } from '../lod-stand-ins.js';
import { isListedLast, isOrderFree } from '../materials.js';
import type { Look } from './looks.js';

/** Where three.js sorts an opaque object to. */
interface Order {
  readonly groupOrder: number;
  readonly renderOrder: number;
}

const center = /* @__PURE__ */ new Vector4();

const compare = (a: Order, b: Order): number =>
  a.groupOrder - b.groupOrder || a.renderOrder - b.renderOrder;

/** Merged meshes lose their order among the opaque objects of a render. This notes the objects that could tell. */
export class DrawOrder {
  readonly #viewProjection: Matrix4;
  readonly #sign: number;
  /** Of those that show what was drawn before them. */
  readonly #dependent: Order[] = [];
  /** The first that runs the user's code, which may change those that come after it. */
  #firstHook?: Order & { readonly z: number };

  readonly #hookedMaterials = new Set<Material>();

  constructor({ projectionMatrix, matrixWorldInverse, reversedDepth }: Camera) {
    this.#viewProjection = new Matrix4().multiplyMatrices(projectionMatrix, matrixWorldInverse);
    this.#sign = reversedDepth ? -1 : 1;
  }

  get hasHooks(): boolean {
    return this.#firstHook !== undefined;
  }

  get hasDependent(): boolean {
    return this.#dependent.length > 0;
  }

  note(object: Object3D, material: Material, groupOrder: number, z: number): void {
    const isFree = isOrderFree(material);
    if (!isFree && isListedLast(material)) return;
    const isHooked = hasHooks(object);
    if (isFree && !isHooked) return;
    const order = { groupOrder, renderOrder: object.renderOrder, z: this.#sign * z };
    if (!isFree && !this.isSeenAt(order)) this.#dependent.push(order);
    if (isHooked) this.#hookedMaterials.add(material);
    const first = this.#firstHook;
    if (isHooked && (!first || (compare(order, first) || order.z - first.z) < 0))
      this.#firstHook = order;
  }

  isSeenAt(order: Order): boolean {
    return this.#dependent.some((one) => compare(one, order) === 0);
  }

  /** A hook may set what such a material's nodes read, for the meshes that come after it. */
  isHooked({ material, hasNodes }: Look): boolean {
    return hasNodes && this.#hookedMaterials.has(material);
  }

  /** The z that three.js lists a sphere with. */
  depthOf(spheres: Float64Array, slot: number): number {
    center.set(spheres[4 * slot], spheres[4 * slot + 1], spheres[4 * slot + 2], 1);
    return center.applyMatrix4(this.#viewProjection).z;
  }

  /** A z that sorts after every object's. Edges come after faces, as they are made after them. */
  lastDepth(isLines: boolean): number {
    return this.#sign * (isLines ? 2e300 : 1e300);
  }

  followsHook(order: Order, spheres: Float64Array, slot: number): boolean {
    const first = this.#firstHook!;
    return (compare(order, first) || this.#sign * this.depthOf(spheres, slot) - first.z) >= 0;
  }
}
