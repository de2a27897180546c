import {
  type Frustum,
  type Material,
  MaterialBlending,
  type Mesh,
  type MRTNode,
  NoBlending,
  type Object3D,
  Sphere,
  VSMShadowMap,
} from 'three/webgpu';
import type { MeshVisitor } from '../../core/engine.js';
import type { Refusal } from '../../core/refusals.js';
import { frustumOf } from '../cameras.js';
import type { Inside } from '../internals.js';
import { movesVertices, overridesNodes } from '../materials.js';
import { hasInstances } from '../scan.js';
import { Detail } from './detail.js';
import type { DrawOrder } from './draw-order.js';
import { type Drawable, LEFT, materialRefusal, objectRefusal } from './fitness.js';
import type { Listing, ListingOptions } from './listing.js';
import { hasSceneHook, type MergedMeshes } from './merged-meshes.js';
import type { Members } from './members.js';
import type { MergedRender, MergedRenderHost } from './merged-render.js';
import type { SceneWalk } from './scene-walk.js';
import type { Unmerged } from './tie-watch.js';

export type ProjectArguments = Parameters<Inside<'DrawingPipeline'>['project']>;

interface Walked {
  /** Nothing if three.js has listed every mesh. */
  readonly listing?: Listing;
  readonly order: DrawOrder;
  /** Only where ties in depth matter: beside merged meshes, and not in a shadow map. */
  readonly unmerged?: Unmerged[];
}

const sphere = /* @__PURE__ */ new Sphere();

function blendsAnOutput(mrt: MRTNode | null): boolean {
  const replacing: readonly unknown[] = [NoBlending, MaterialBlending];
  return Object.keys(mrt?.outputNodes ?? {}).some(
    (name) => !replacing.includes(mrt!.getBlendMode(name).blending),
  );
}

/** Lists a scene for one render, with its merged meshes if the render allows that. */
export class OrdinaryRender {
  /** Set once the scene has been listed with them. */
  merged?: MergedRender;
  /** Some opaque object in its list runs the user's code. */
  hasListedHooks = false;
  /** All that it draws has been listed by three.js's own rules, in this render. */
  isListedWhole = false;
  readonly #meshes: MergedMeshes;
  readonly #host: MergedRenderHost;
  readonly #epoch: number;
  readonly #detail?: Detail;
  readonly #frozen?: Frustum;
  /** The render that a shadow is for, unless its map is kept. */
  readonly #viewer?: OrdinaryRender;
  #refusal?: Refusal = LEFT.render;
  #walk?: SceneWalk;
  /** What the walk that is under way has found beside the merged meshes. */
  #notes?: Pick<Walked, 'order' | 'unmerged'>;

  /** `isAsLastRead` says that none of the user's code has run since the scene was last read. */
  constructor(
    meshes: MergedMeshes,
    { viewer, ...host }: Omit<MergedRenderHost, 'number' | 'mirror'> & { viewer?: OrdinaryRender },
    isAsLastRead: boolean,
  ) {
    const { mirror } = meshes;
    if (!isAsLastRead || hasSceneHook(host.scene)) mirror.epoch++;
    this.#meshes = meshes;
    this.#epoch = mirror.epoch;
    this.#viewer = viewer;
    this.#detail = Detail.of(host.pass, meshes.settings.options);
    this.#frozen = host.pass.frozen && frustumOf(host.pass.state);
    this.#host = { ...host, mirror, number: meshes.beginRender() };
  }

  /** In place of the pipeline's `project` of the scene. `onRestart` is told if the list begins again. */
  list(
    pipeline: Inside<'DrawingPipeline'>,
    args: ProjectArguments,
    list: Inside<'RenderList'> | undefined,
    visit: MeshVisitor<Mesh> | undefined,
    onRestart: () => void,
  ): void {
    const meshes = this.#meshes;
    const { members, mergeVersion } = meshes;
    const tellsApart = this.#tellsMeshesApart();
    this.#refusal = tellsApart ? LEFT.render : undefined;
    this.#walk = meshes.walkOf(pipeline);
    if (!members || !list || tellsApart) return this.#walk.run(args, { visit });

    const restart = (): void => {
      pipeline.beginRenderList(list);
      onRestart();
    };
    let walked = this.#walkWith(members, args, visit);
    if (walked.unmerged && members.withdrawTied(walked.unmerged)) {
      restart();
      walked = this.#walkWith(members, args);
    }
    const { listing, order } = walked;
    const isInListOrder = this.#isInListOrder;
    this.hasListedHooks = order.hasHooks;
    this.isListedWhole = !this.#walk.hasMetBundle;
    if (isInListOrder) meshes.needsListOrder = order.hasDependent || order.hasHooks;
    if (listing && !(isInListOrder && meshes.needsListOrder)) {
      this.merged = new meshes.merging.MergedRender(this.#host, listing, order);
      return this.merged.pushItems(
        pipeline.pushRenderItem.bind(pipeline),
        list,
        mergeVersion === undefined,
      );
    }
    this.#refusal = LEFT.neighbour;
    if (!listing) return;
    restart();
    this.#walk.run(args, {});
  }

  /** Gets each object that three.js lists itself. */
  note(object: Object3D, material: Material, groupOrder: number, z: number): void {
    if (!this.#notes) return;
    const isBundled = this.#walk!.isInBundle;
    this.#notes.unmerged?.push({ object: object as Drawable, isBundled });
    if (!isBundled) this.#notes.order.note(object, material, groupOrder, z);
  }

  /** For a mesh that is left to three.js. A bundle is recorded for all later cameras. */
  isLeftOut(object: Object3D): boolean {
    const { options, byMesh } = this.#meshes.settings;
    const checksSize = this.#detail !== undefined && options.minPixels > 0;
    if (!(checksSize || this.#frozen) || this.#walk?.isInBundle !== false) return false;
    if (!object.frustumCulled) return false;
    const mesh = object as Drawable;
    if (this.#frozen && !mesh.intersectsFrustum(this.#frozen)) return true;
    if (!checksSize || !mesh.geometry?.boundingSphere || hasInstances(object)) return false;
    if (objectRefusal(mesh) || byMesh.get(mesh)?.enabled === false) return false;
    const { center, radius } = sphere
      .copy(mesh.geometry.boundingSphere)
      .applyMatrix4(object.matrixWorld);
    return this.#detail!.isTooSmall([center.x, center.y, center.z, radius], 0);
  }

  end(): void {
    const { merged } = this;
    const { pass, camera } = this.#host;
    merged?.pass.close();
    const main = {
      epoch: this.#epoch,
      layers: camera.layers.mask,
      merged,
      refusal: this.#refusal,
      pass,
    };
    this.#meshes.endRender(pass.shadow ? undefined : main);
  }

  get #isInListOrder(): boolean {
    return !this.#host.renderer.sortObjects && !this.#host.pass.shadow;
  }

  #walkWith(members: Members, args: ProjectArguments, visit?: MeshVisitor<Mesh>): Walked {
    const { merging, mirror, mergeVersion, needsListOrder } = this.#meshes;
    const listing =
      this.#isInListOrder && needsListOrder
        ? undefined
        : new merging.Listing(members, mirror, this.#listingOptions());
    const unmerged = listing && !this.#host.pass.shadow ? [] : undefined;
    const walked = { listing, order: new merging.DrawOrder(this.#host.camera), unmerged };
    this.#notes = walked;
    this.#walk!.run(args, { listing, visit, mergeVersion });
    this.#notes = undefined;
    return walked;
  }

  #tellsMeshesApart(): boolean {
    const { renderer, scene, pass, library } = this.#host;
    if (overridesNodes(renderer.contextNode)) return true;
    // A shadow's function only asks what casts, and its material takes after each mesh's.
    if (pass.shadow) return false;
    if (
      !(renderer.getRenderTarget()?.depthBuffer ?? renderer.depth) ||
      blendsAnOutput(renderer.getMRT())
    )
      return true;
    const override = scene.overrideMaterial;
    if (override && (materialRefusal(override) ?? movesVertices(override, library))) return true;
    return renderer.getRenderObjectFunction() !== null;
  }

  #listingOptions(): ListingOptions {
    const { renderer, camera, pass } = this.#host;
    const casters = renderer.shadowMap.type === VSMShadowMap ? 'receiving too' : 'casting';
    return {
      camera,
      frozen: this.#frozen,
      // three.js has drawn the viewer's meshes in full, if they were not merged.
      detail: this.#viewer && !this.#viewer.merged ? undefined : this.#detail,
      viewerWants: this.#viewer?.merged?.listing.wants,
      casters: pass.shadow && casters,
      frame: renderer.info.frame,
      hasVelocity: renderer.getMRT()?.has('velocity') === true,
    };
  }
}
