// A frustum reaches far under the ground, and casters would be kept for all of that. A box round what takes shadows ends it there.

import { Box3, type Material, type Object3D } from 'three/webgpu';
import { measuredBounds } from './bounds.js';
import { type Library, movesVertices } from './materials.js';
import { type Drawable, geometryRefusal, objectRefusal } from './ordinary/fitness.js';
import type { Listing } from './ordinary/listing.js';
import { hasInstances } from './scan.js';

/** More would cost the main thread more than the casters save. */
const MOST_LEFT_MESHES = 256;

const box = /* @__PURE__ */ new Box3();

/** The receivers of shadows in one render. */
export class ReceiverBounds {
  readonly #library: Library;
  readonly #left: [Drawable, Material][] = [];
  #bounds?: Box3 | null;

  constructor(library: Library) {
    this.#library = library;
  }

  /** Gets each that three.js lists itself. */
  note(object: Object3D, material: Material): void {
    if (this.#left.length <= MOST_LEFT_MESHES) this.#left.push([object as Drawable, material]);
  }

  /** Nothing unless it is known for all of them. Call it once they are listed. */
  of(listing: Listing | undefined): Box3 | undefined {
    if (this.#bounds === undefined) this.#bounds = this.#measure(listing);
    return this.#bounds ?? undefined;
  }

  #measure(listing: Listing | undefined): Box3 | null {
    if (this.#left.length > MOST_LEFT_MESHES) return null;
    const bounds = listing?.receiverBounds() ?? new Box3();
    for (const [object, material] of this.#left) {
      const isPlain =
        !hasInstances(object) && !objectRefusal(object) && !geometryRefusal(object.geometry);
      if (!isPlain || movesVertices(material, this.#library) || 'isVolumeNodeMaterial' in material)
        return null;
      const own = measuredBounds(object.geometry.attributes.position);
      bounds.union(box.copy(own).applyMatrix4(object.matrixWorld));
    }
    const corners = [...bounds.min, ...bounds.max];
    return corners.every((one) => Math.abs(one) < 2 ** 30) ? bounds : null;
  }
}
