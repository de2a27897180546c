import { type BufferGeometry, type Material, type Mesh, Object3D } from 'three/webgpu';
import { internals } from './internals.js';

const RENDER_HOOKS = [
  'onBeforeRender',
  'onAfterRender',
  'onBeforeShadow',
  'onAfterShadow',
] as const;

/** Whether the user's code runs as it is drawn. Every object is asked, so the names are written out. */
export function hasHooks(object: Object3D): boolean {
  const stock = Object3D.prototype;
  return (
    object.onBeforeRender !== stock.onBeforeRender ||
    object.onAfterRender !== stock.onAfterRender ||
    object.onBeforeShadow !== stock.onBeforeShadow ||
    object.onAfterShadow !== stock.onAfterShadow
  );
}

/** What one LOD of a mesh draws. */
export interface Look {
  readonly geometry: BufferGeometry;
  readonly material: Material | Material[];
}

interface StandInFor {
  readonly mesh: Mesh;
  readonly lod: number;
}

const STANDS_FOR = Symbol();

/** The mesh and LOD that an object stands for, where it is not the mesh itself. */
export const lodOf = (object: Object3D & { [STANDS_FOR]?: StandInFor }): StandInFor | undefined =>
  object[STANDS_FOR];

/** Objects that inherit everything from a mesh, but for what a LOD draws. They are in no scene. */
export class LodStandIns {
  readonly #mesh: Mesh;
  readonly #byLod: Mesh[] = [];

  /** The mesh must have a listener. */
  constructor(mesh: Mesh) {
    internals.open('EventDispatcher', mesh);
    this.#mesh = mesh;
  }

  objectFor(lod: number, { geometry, material }: Look): Mesh {
    if (lod === 0 && geometry === this.#mesh.geometry) return this.#mesh;
    this.#byLod[lod] ??= this.#create(lod);
    return Object.assign(this.#byLod[lod], { geometry, material });
  }

  destroy(): void {
    this.#byLod.forEach((standIn) => standIn.dispatchEvent({ type: 'dispose' }));
  }

  #create(lod: number): Mesh {
    const mesh = this.#mesh;
    // The mesh's listeners expect their own target.
    const standIn = Object.create(mesh, {
      _listeners: { value: undefined, writable: true },
    }) as Mesh;
    for (const hook of RENDER_HOOKS) {
      standIn[hook] = (...args: unknown[]): void => {
        if (lod === 0) Reflect.apply(Reflect.get(mesh, hook), mesh, args);
      };
    }
    return Object.assign(standIn, { [STANDS_FOR]: { mesh, lod } });
  }
}
