import type { BatchedMesh, Box3, DataTexture, Material } from 'three/webgpu';
import { Crowd } from '../core/crowd.js';
import { styleOf } from '../core/settings.js';
import type { Draw, Mesh } from '../../index.js';
import { BatchDraws } from './batch-draws.js';
import { BatchBounds } from './bounds.js';
import type { Batch, DrawCall } from './internals.js';
import { isOrderFree, isWireframe } from './materials.js';
import type { MeshCullOptions } from './settings.js';
import { materialsOf, type Moment, rangeOf, Subject } from './subject.js';

/** A `BatchedMesh`. Each of its geometries is a shape, and so one indirect draw. */
export class BatchedSubject extends Subject<BatchedMesh> {
  readonly #draws = BatchDraws.hold(this.object);
  readonly #batch: Batch = this.#draws.batch;
  readonly #bounds = new BatchBounds(this.object, this.#batch);
  #edits = 0;
  #followed?: MeshCullOptions;
  #shapes: string[] = [];
  #shapeOf = new Uint32Array();
  #hasWireframe = false;
  /** It has been edited since it was followed. */
  #isStale = true;
  #seen?: { texture: DataTexture; version: number };

  get length(): number {
    return this.object.maxInstanceCount;
  }

  /** Its geometries are drawn one after another, so no `sort` could match three.js's own. */
  override suits(material: Material, ignoresOrder = false): boolean {
    return super.suits(material, true) && (ignoresOrder || isOrderFree(material));
  }

  around(isWanted: boolean, draw: (isCulled: boolean) => void): void {
    this.#noteEdits();
    const isCulled = isWanted && !this.#isStale;
    this.#draws.around(isCulled, () => draw(isCulled));
  }

  partOf(_: number, [renderObject]: DrawCall): number {
    const isLines = renderObject.getIndex() !== this.object.geometry.index;
    return isLines && !this.#hasWireframe ? -1 : Number(isLines);
  }

  drawsIn(draws: Draw[][][], _: number, part: number): Draw[] {
    const { _geometryInfo: geometries } = this.#batch;
    return this.crowd!.meshIds.filter((_id, shape) => geometries[shape]?.active).map(
      (mesh) => draws[mesh][0][part],
    );
  }

  override destroy(): void {
    super.destroy();
    this.#draws.release();
  }

  protected followShapes({ frame, mayEdit, hasWireframeOverride }: Moment): boolean {
    const { object, options, length } = this;
    const materials = materialsOf(object.material);
    const hadWireframe = this.#hasWireframe;
    this.#hasWireframe ||= hasWireframeOverride || materials.some(isWireframe);
    this.#noteEdits();
    this.#isStale ||=
      this.#bounds.hasChanged(frame) ||
      options !== this.#followed ||
      hadWireframe !== this.#hasWireframe ||
      this.crowd?.length !== length;
    if (!materials.every((one) => this.suits(one, true)) || this.#batch._geometryInfo.length === 0)
      return false;
    if (!this.#isStale || !mayEdit) return !this.#isStale;

    const shapes = this.#bounds.measure(frame).map((bounds, shape) => this.#shapeAt(shape, bounds));
    const keys = shapes.map((shape) => JSON.stringify(shape));
    if (this.crowd?.length === length) {
      shapes.forEach(
        (shape, at) => keys[at] === this.#shapes[at] || this.crowd!.setShape(at, shape),
      );
      this.crowd.setStyle(styleOf(options));
    } else {
      this.dropCrowd();
      const { _matricesTexture: texture } = this.#batch;
      const source = { matrices: texture.image.data!, length, parent: object.matrixWorld.elements };
      this.crowd = new Crowd(this.pool, { ...source, shapes, style: styleOf(options) });
      this.#shapeOf = new Uint32Array(length);
      this.#seen = { texture, version: texture.version };
    }
    [this.#followed, this.#shapes, this.#isStale] = [options, keys, false];
    this.#followInstances(this.crowd);
    return true;
  }

  protected followMatrices(): void {
    const { _matricesTexture: texture } = this.#batch;
    const isEdited = texture !== this.#seen?.texture || texture.version !== this.#seen.version;
    if (this.length !== this.crowd!.length) return;
    if (!this.crowd!.setParent(this.object.matrixWorld.elements) && !isEdited) return;
    this.#seen = { texture, version: texture.version };
    this.moveFromCpu(texture.image.data as Float32Array<ArrayBuffer>, isEdited);
  }

  #shapeAt(shape: number, own: Box3): Mesh {
    const { object } = this;
    const { start, count } = this.#batch._geometryInfo[shape];
    const bounds = own.clone().expandByScalar(this.options.margin ?? 0);
    const kinds = this.#hasWireframe ? [false, true] : [false];
    const parts = kinds.map((isLines) => rangeOf(object.geometry, start, start + count, isLines));
    return { bounds, lods: [{ parts }] };
  }

  #followInstances(crowd: Crowd): void {
    const { _instanceInfo: instances } = this.#batch;
    const [toggled, reshaped]: number[][] = [[], []];
    for (let index = 0; index < crowd.length; index++) {
      const own = index < instances.length ? instances[index] : undefined;
      const isShown = own !== undefined && own.active && own.visible;
      if (isShown !== crowd.isShown(index)) toggled.push(index);
      if (!isShown || own.geometryIndex === this.#shapeOf[index]) continue;
      this.#shapeOf[index] = own.geometryIndex;
      reshaped.push(index);
    }
    if (toggled.length > 0) crowd.toggle(Uint32Array.from(toggled));
    if (reshaped.length === 0) return;
    if (crowd.isMoving) this.#seen = undefined;
    const indices = Uint32Array.from(reshaped);
    crowd.assignShapes(
      indices,
      indices.map((index) => this.#shapeOf[index]),
    );
  }

  #noteEdits(): void {
    const edits = this.#draws.countEdits();
    this.#isStale ||= edits !== this.#edits;
    this.#edits = edits;
  }
}
