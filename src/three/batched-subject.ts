import { type BatchedMesh, Box3, type DataTexture, type Material } from 'three/webgpu';
import { Crowd } from '../engines/crowd.js';
import type { Draw, Mesh } from '../index.js';
import { type Batch, type DrawCall, openBatch } from './internals.js';
import { isOrderFree } from './materials.js';
import { type MeshCullOptions, styleOf } from './settings.js';
import { materialsOf, type Moment, partOf, Subject } from './subject.js';

/** A `BatchedMesh`. Each of its geometries is a shape, and so one indirect draw. */
export class BatchedSubject extends Subject<BatchedMesh> {
  readonly #batch: Batch = openBatch(this.object);
  #followed?: MeshCullOptions;
  #shapes: string[] = [];
  #shapeOf = new Uint32Array();
  #hasWireframe = false;
  /** It has been edited since it was followed. three.js's own flag is cleared by whoever reads it first. */
  #isStale = true;
  /** three.js's own list of draws is not up to date. */
  #isStockStale = false;
  /** Those of its textures of draws in which each draw is the instance of the same number. */
  #plainTextures = new WeakSet<DataTexture>();
  #seen?: { texture: DataTexture; version: number };

  get length(): number {
    return this.object.maxInstanceCount;
  }

  /** Its geometries are drawn one after another, so no `sort` could match three.js's own. */
  override suits(material: Material, ignoresOrder = false): boolean {
    return super.suits(material, true) && (ignoresOrder || isOrderFree(material));
  }

  around(isWanted: boolean, draw: (isCulled: boolean) => void): void {
    const batch = this.#batch;
    this.#noteEdits();
    if (!isWanted || this.#isStale) {
      this.#handBack();
      draw(false);
      return;
    }
    const isOwn = Object.hasOwn(batch, '_updateDrawParameters');
    // oxlint-disable-next-line typescript/unbound-method -- It is only put back.
    const stock = batch._updateDrawParameters;
    batch._updateDrawParameters = (...args) => this.#makePlain(args[4] ?? batch._indirectTexture);
    this.#makePlain(batch._indirectTexture);
    [batch._mergedDrawCount, this.#isStockStale] = [0, true];
    try {
      draw(true);
    } finally {
      if (isOwn) batch._updateDrawParameters = stock;
      else delete batch._updateDrawParameters;
    }
  }

  partOf(_: number, [renderObject]: DrawCall): number {
    const isWireframe = renderObject.getIndex() !== this.object.geometry.index;
    return isWireframe && !this.#hasWireframe ? -1 : Number(isWireframe);
  }

  drawsIn(draws: Draw[][][], _: number, part: number): Draw[] {
    const { _geometryInfo: geometries } = this.#batch;
    return this.crowd!.meshIds.filter((_id, shape) => geometries[shape]?.active).map(
      (mesh) => draws[mesh][0][part],
    );
  }

  override destroy(): void {
    super.destroy();
    this.#handBack();
  }

  protected followShapes({ mayEdit, hasWireframeOverride }: Moment): boolean {
    const { object, options, length } = this;
    const materials = materialsOf(object.material);
    const hadWireframe = this.#hasWireframe;
    this.#hasWireframe ||=
      hasWireframeOverride || materials.some((one) => 'wireframe' in one && one.wireframe);
    this.#noteEdits();
    this.#isStale ||=
      options !== this.#followed ||
      hadWireframe !== this.#hasWireframe ||
      this.crowd?.length !== length;
    if (!materials.every((one) => this.suits(one, true)) || this.#batch._geometryInfo.length === 0)
      return false;
    if (!this.#isStale || !mayEdit) return !this.#isStale;

    const shapes = this.#batch._geometryInfo.map((_, shape) => this.#shapeAt(shape));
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

  #shapeAt(shape: number): Mesh {
    const { object } = this;
    const { active, start, count } = this.#batch._geometryInfo[shape];
    const bounds = new Box3();
    if (active) object.getBoundingBoxAt(shape, bounds)!.expandByScalar(this.options.margin ?? 0);
    const kinds = this.#hasWireframe ? [false, true] : [false];
    const parts = kinds.map((isWireframe) =>
      partOf(object.geometry, start, start + count, isWireframe),
    );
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
    const batch = this.#batch;
    if (batch._visibilityChanged) this.#isStale = this.#isStockStale = true;
    batch._visibilityChanged = false;
  }

  #handBack(): void {
    const batch = this.#batch;
    if (this.#isStockStale) batch._visibilityChanged = batch._indirectTexture.needsUpdate = true;
    this.#isStockStale = false;
    this.#plainTextures = new WeakSet();
  }

  /** The shader then finds an instance by the index that the culler's list gives it. */
  #makePlain(texture: DataTexture): void {
    if (this.#plainTextures.has(texture)) return;
    const entries = texture.image.data as Uint32Array;
    for (let index = 0; index < entries.length; index++) entries[index] = index;
    texture.needsUpdate = true;
    this.#plainTextures.add(texture);
  }
}
