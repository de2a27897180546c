import * as B from '@babylonjs/core';
import { cullScene } from 'webgpu-cull/babylon';
import {
  type Crowd,
  type CrowdSpec,
  type Eye,
  FIELD_OF_VIEW,
  LAMP,
  type Look,
  type Point,
} from './rig.js';
import { type Rig, type RigOptions, type ShapeName, shiftShader, type Stage, SUN } from './rig.js';

const vector = (point: Point): B.Vector3 => new B.Vector3(...point);

const VERTEX_CODE: Partial<Record<Look, Record<string, string>>> = {
  swaying: { CUSTOM_VERTEX_UPDATE_WORLDPOS: 'worldPos.x += 2.0 * sin(finalWorld[3].z);' },
  striped: {
    CUSTOM_VERTEX_MAIN_END: 'vertexOutputs.vNormalW *= f32(vertexInputs.instanceIndex % 2u) - 0.5;',
  },
};

class VertexPlugin extends B.MaterialPluginBase {
  declare look: Look;

  constructor(material: B.Material, look: Look) {
    super(material, look, 200, { [look]: true }, false);
    this.look = look;
    this._pluginManager._addPlugin(this);
    this._enable(true);
  }

  override getClassName = (): string => this.look;
  override isCompatible(): boolean {
    return true;
  }

  override getCustomCode(stage: string): Record<string, string> | null {
    return stage === 'vertex' ? VERTEX_CODE[this.look]! : null;
  }
}

function materialOf(scene: B.Scene, look: Look): B.Material {
  if (look === 'shiny') {
    const material = new B.PBRMaterial(look, scene);
    return Object.assign(material, {
      metallic: 0.3,
      roughness: 0.5,
      albedoColor: new B.Color3(1, 0.6, 0.2),
    });
  }
  const material = new B.StandardMaterial(look, scene);
  material.alpha = look === 'glass' ? 0.5 : 1;
  material.disableColorWrite = look === 'mask';
  if (look in VERTEX_CODE) new VertexPlugin(material, look);
  return material;
}

function meshOf(scene: B.Scene, shape: ShapeName, subMeshes = 1): B.Mesh {
  const options = { updatable: true, segments: shape === 'globe' ? 22 : 2 };
  const create = {
    box: B.CreateBox,
    ball: B.CreateSphere,
    globe: B.CreateSphere,
    tile: B.CreateGround,
    bare: B.CreateBox,
  }[shape];
  const mesh = create(shape, options, scene);
  if (shape === 'bare') mesh.removeVerticesData('normal');
  const vertices = mesh.getTotalVertices();
  const share = mesh.getTotalIndices() / subMeshes;
  mesh.releaseSubMeshes();
  for (let at = 0; at < subMeshes; at++)
    B.SubMesh.AddToMesh(at, 0, vertices, at * share, share, mesh);
  return mesh;
}

function addCrowd(
  scene: B.Scene,
  { matrices, colors, shape = 'box', looks = ['plain'] }: CrowdSpec,
): Crowd {
  const mesh = meshOf(scene, shape, looks.length);
  const parent = new B.TransformNode('parent', scene);
  const subMaterials = looks.map((look) => materialOf(scene, look));
  mesh.material =
    looks.length > 1
      ? Object.assign(new B.MultiMaterial('', scene), { subMaterials })
      : subMaterials[0];
  mesh.parent = parent;
  // Its box is not refreshed by every kind of edit.
  mesh.alwaysSelectAsActiveMesh = true;
  mesh.thinInstanceSetBuffer('matrix', matrices.slice(), 16, false);
  if (colors) mesh.thinInstanceSetBuffer('color', colors.slice(), 4, false);
  return {
    meshes: [mesh],
    moveParent(position, turn, scale) {
      parent.position = vector(position);
      parent.rotation.y = turn;
      parent.scaling.setAll(scale);
    },
    write(first, data) {
      if (data.matrices) mesh.thinInstancePartialBufferUpdate('matrix', data.matrices, 16 * first);
      if (data.colors) mesh.thinInstancePartialBufferUpdate('color', data.colors, 4 * first);
    },
    replace: (others) => mesh.thinInstanceSetBuffer('matrix', others, 16, false),
    async shiftOnGpu(distance) {
      const computeSource = shiftShader('@group(0) @binding(0)', 16, distance);
      const bindingsMapping = { records: { group: 0, binding: 0 } };
      const shader = new B.ComputeShader(
        '',
        scene.getEngine(),
        { computeSource },
        { bindingsMapping },
      );
      shader.setStorageBuffer('records', mesh.getVertexBuffer('world0')!.getBuffer()!);
      await shader.dispatchWhenReady(mesh.thinInstanceCount);
    },
    scaleVertices: (scale) =>
      mesh.updateVerticesData(
        'position',
        mesh.getVerticesData('position')!.map((one) => one * scale),
      ),
    setCount: (count) => void (mesh.thinInstanceCount = count),
    setWireframe: () => subMaterials.forEach((material) => (material.wireframe = true)),
    setEnabled: (isEnabled) => parent.setEnabled(isEnabled),
    remove: () => parent.dispose(),
  };
}

function addEye(scene: B.Scene, far: number): Eye {
  const camera = Object.assign(new B.TargetCamera('', B.Vector3.Zero(), scene), {
    minZ: 0.5,
    maxZ: far,
    fov: FIELD_OF_VIEW,
  });
  if (scene.cameras.length > 1) scene.activeCameras = [...scene.cameras];
  return {
    camera,
    look(from, to) {
      camera.position = vector(from);
      camera.setTarget(vector(to));
    },
    frame: (x, width) => void (camera.viewport = new B.Viewport(x, 0, width, 1)),
    makeOrthographic(half) {
      const mode = B.Camera.ORTHOGRAPHIC_CAMERA;
      Object.assign(camera, {
        mode,
        orthoLeft: -half,
        orthoRight: half,
        orthoTop: half,
        orthoBottom: -half,
      });
    },
  };
}

function addShadows(
  scene: B.Scene,
  sun: B.DirectionalLight,
  kind: 'cascades' | 'spot' | 'point',
): void {
  const lamp = (): B.ShadowLight =>
    kind === 'spot'
      ? new B.SpotLight('', vector(LAMP), vector(SUN), 1.2, 1, scene)
      : new B.PointLight('', vector(LAMP), scene);
  const generator =
    kind === 'cascades'
      ? Object.assign(new B.CascadedShadowGenerator(128, sun), { numCascades: 4 })
      : new B.ShadowGenerator(128, Object.assign(lamp(), { shadowMinZ: 0.5, shadowMaxZ: 25 }));
  Object.assign(generator, { bias: 0.01, normalBias: 0.05 });
  for (const mesh of scene.meshes) {
    if (mesh.hasThinInstances) generator.addShadowCaster(mesh);
    else mesh.receiveShadows = true;
  }
}

function openStage(engine: B.AbstractEngine, far: number, isRightHanded: boolean): Stage {
  const scene = Object.assign(new B.Scene(engine), { useRightHandedSystem: isRightHanded });
  const sun = new B.DirectionalLight('', vector(SUN), scene);
  new B.HemisphericLight('', B.Vector3.Up(), scene).intensity = 0.3;
  return {
    scene,
    eye: addEye(scene, far),
    addEye: (other = far) => addEye(scene, other),
    add: (spec) => addCrowd(scene, spec),
    addBlock(centre, size, look = 'plain') {
      const block = Object.assign(B.CreateBox('', {}, scene), {
        position: vector(centre),
        scaling: vector(size),
      });
      block.material = materialOf(scene, look);
      return () => block.dispose();
    },
    addShadows: (kind) => addShadows(scene, sun, kind),
    addPostProcess() {
      const process = new B.PassPostProcess('', 1, scene.activeCamera);
      process.samples = engine.getCreationOptions().antialias ? 4 : 1;
    },
    lodOf(shape, subMeshes) {
      const mesh = meshOf(scene, shape, subMeshes);
      mesh.setEnabled(false);
      return mesh;
    },
    cull: (options) => cullScene(scene, options),
    ready: () => scene.whenReadyAsync(true),
    render() {
      engine.beginFrame();
      scene.render();
      engine.endFrame();
    },
    dispose: () => scene.dispose(),
  };
}

export async function openRig(canvas: HTMLCanvasElement, options: RigOptions = {}): Promise<Rig> {
  const { antialias = false, isWebGl, isUnusual = false } = options;
  B.Logger.LogLevels = B.Logger.WarningLogLevel | B.Logger.ErrorLogLevel;
  // Scenes come and go, and their shaders are slow to compile.
  B.Effect.PersistentMode = true;
  const engine = isWebGl
    ? new B.Engine(canvas)
    : new B.WebGPUEngine(canvas, { antialias, enableAllFeatures: !isUnusual });
  if (engine instanceof B.WebGPUEngine) await engine.initAsync();
  Object.assign(engine, isUnusual && { useReverseDepthBuffer: true, compatibilityMode: false });
  const insides = engine as B.WebGPUEngine;
  return {
    name: `Babylon.js ${B.Engine.Version}`,
    device: () => insides._device,
    hosts: () => [
      engine,
      insides._cacheRenderPipeline,
      B.Mesh.prototype,
      insides._device,
      insides._device.queue,
    ],
    loseDevice() {
      insides._device.destroy();
      return new Promise((resolve) => engine.onContextRestoredObservable.addOnce(resolve));
    },
    openStage: (far = 30) => openStage(engine, far, isUnusual),
    dispose: () => engine.dispose(),
  };
}
