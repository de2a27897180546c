import * as pc from 'playcanvas';
import { cullScene } from 'webgpu-cull/playcanvas';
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

const COLUMNS = [pc.SEMANTIC_ATTR11, pc.SEMANTIC_ATTR12, pc.SEMANTIC_ATTR14, pc.SEMANTIC_ATTR15];

/** Colours are the user's own attribute, which chunks pass on to the fragment shader. */
const tinting = (declaration: string, tint: string): Record<string, string> => ({
  litUserDeclarationVS: `${declaration}\nvarying vTint: vec3f;`,
  litUserMainEndVS: `output.vTint = ${tint};`,
  litUserDeclarationPS: 'varying vTint: vec3f;',
  diffusePS: 'fn getAlbedo() { dAlbedo = vTint; }',
});
const CHUNKS: Partial<Record<Look, Record<string, string>>> = {
  swaying: {
    litUserMainEndVS:
      'output.position += uniform.matrix_viewProjection[0] * 2.0 * sin(dModelMatrix[3].z);',
  },
  striped: tinting('', 'vec3f(f32(pcInstanceIndex % 2u))'),
};

function materialOf(look: Look, hasColors = false): pc.StandardMaterial {
  const material = new pc.StandardMaterial();
  if (look === 'shiny')
    Object.assign(material, {
      useMetalness: true,
      metalness: 0.3,
      gloss: 0.5,
      diffuse: new pc.Color(1, 0.6, 0.2),
    });
  if (look === 'glass')
    Object.assign(material, { blendType: pc.BLEND_NORMAL, opacity: 0.5, depthWrite: false });
  if (look === 'mask')
    Object.assign(material, {
      redWrite: false,
      greenWrite: false,
      blueWrite: false,
      alphaWrite: false,
    });
  const chunks = hasColors ? tinting('attribute tint: vec4f;', 'tint.rgb') : CHUNKS[look];
  if (hasColors) material.setAttribute('tint', pc.SEMANTIC_ATTR13);
  if (chunks) {
    material.shaderChunksVersion = '2.24';
    material.getShaderChunks(pc.SHADERLANGUAGE_WGSL).add(chunks);
  }
  material.update();
  return material;
}

function meshOf(device: pc.GraphicsDevice, shape: ShapeName, part = 0, parts = 1): pc.Mesh {
  const geometry = {
    box: () => new pc.BoxGeometry(),
    bare: () => Object.assign(new pc.BoxGeometry(), { normals: undefined }),
    ball: () => new pc.SphereGeometry({ latitudeBands: 4, longitudeBands: 6 }),
    globe: () => new pc.SphereGeometry({ latitudeBands: 24, longitudeBands: 48 }),
    tile: () => new pc.PlaneGeometry({ widthSegments: 1, lengthSegments: 1 }),
  }[shape]();
  const mesh = pc.Mesh.fromGeometry(device, geometry);
  const [primitive] = mesh.primitive;
  primitive.count /= parts;
  primitive.base = part * primitive.count;
  return mesh;
}

function addChild(parent: pc.Entity): pc.Entity {
  const entity = new pc.Entity();
  parent.addChild(entity);
  return entity;
}

function addCrowd(device: pc.GraphicsDevice, root: pc.Entity, spec: CrowdSpec): Crowd {
  const { colors, shape = 'box', looks = ['plain'] } = spec;
  // A colour comes first, so that the matrix is not at the start of its record.
  const semantics = [...(colors ? [pc.SEMANTIC_ATTR13] : []), ...COLUMNS];
  const format = new pc.VertexFormat(
    device,
    semantics.map((semantic) => ({ semantic, components: 4, type: pc.TYPE_FLOAT32 })),
  );
  const parent = addChild(root);
  const words = 4 * semantics.length;
  const meshes = looks.map(
    (look, at) =>
      new pc.MeshInstance(
        meshOf(device, shape, at, looks.length),
        materialOf(look, Boolean(colors)),
      ),
  );
  const entity = addChild(parent);
  entity.addComponent('render', {
    meshInstances: meshes,
    castShadows: true,
    receiveShadows: false,
  });
  // Cascades are fitted to the casters' boxes.
  entity.render!.customAabb = new pc.BoundingBox(new pc.Vec3(), new pc.Vec3(100, 10, 100));
  let buffer: pc.VertexBuffer | undefined;

  const write: Crowd['write'] = (first, data) => {
    const records = new Float32Array(buffer!.lock() as ArrayBuffer);
    const count = data.matrices ? data.matrices.length / 16 : data.colors!.length / 4;
    if (!colors) records.set(data.matrices!, words * first);
    for (let at = 0; colors && at < count; at++) {
      if (data.colors) records.set(data.colors.subarray(4 * at, 4 * at + 4), words * (first + at));
      if (data.matrices)
        records.set(data.matrices.subarray(16 * at, 16 * at + 16), words * (first + at + 1) - 16);
    }
    buffer!.unlock(4 * words * first, 4 * words * count);
  };
  const replace: Crowd['replace'] = (matrices) => {
    buffer?.destroy();
    buffer = new pc.VertexBuffer(device, format, matrices.length / 16, {
      storage: device.isWebGPU,
    });
    write(0, { matrices, colors });
    for (const mesh of meshes) mesh.setInstancing(buffer);
  };
  replace(spec.matrices);
  return {
    meshes,
    write,
    replace,
    moveParent(position, turn, scale) {
      parent.setLocalPosition(...position);
      parent.setLocalEulerAngles(0, turn * pc.math.RAD_TO_DEG, 0);
      parent.setLocalScale(scale, scale, scale);
    },
    shiftOnGpu(distance) {
      const shader = new pc.Shader(device, {
        shaderLanguage: pc.SHADERLANGUAGE_WGSL,
        cshader: shiftShader('', words, distance),
      });
      const compute = new pc.Compute(device, shader);
      compute.setParameter('records', buffer!);
      compute.setupDispatch(buffer!.getNumVertices());
      // In the frame, so that it is submitted with the draws.
      root
        .findComponent('camera')!
        .system.app.once('prerender', () => device.computeDispatch([compute]));
      return Promise.resolve();
    },
    scaleVertices(scale) {
      for (const { mesh } of meshes) {
        const positions: number[] = [];
        mesh!.getPositions(positions);
        const [primitive] = mesh!.primitive.map((one) => ({ ...one }));
        mesh!.setPositions(positions.map((one) => one * scale));
        mesh!.update();
        Object.assign(mesh!.primitive[0], primitive);
      }
    },
    setCount: (count) => meshes.forEach((mesh) => (mesh.instancingCount = count)),
    setWireframe: () => meshes.forEach((mesh) => (mesh.renderStyle = pc.RENDERSTYLE_WIREFRAME)),
    setEnabled: (isEnabled) => void (parent.enabled = isEnabled),
    remove() {
      parent.destroy();
      buffer!.destroy();
    },
  };
}

function addEye(root: pc.Entity, farClip: number): Eye {
  const entity = addChild(root);
  const priority = root.findComponents('camera').length;
  entity.addComponent('camera', {
    nearClip: 0.5,
    farClip,
    fov: FIELD_OF_VIEW * pc.math.RAD_TO_DEG,
    priority,
  });
  return {
    camera: entity.camera!,
    look(from, to) {
      entity.setPosition(...from);
      entity.lookAt(...to);
    },
    frame: (x, width) => void (entity.camera!.rect = new pc.Vec4(x, 0, width, 1)),
    makeOrthographic: (orthoHeight) =>
      void Object.assign(entity.camera!, { projection: pc.PROJECTION_ORTHOGRAPHIC, orthoHeight }),
  };
}

function addLight(root: pc.Entity, type: string): pc.LightComponent {
  const entity = addChild(root);
  entity.addComponent('light', { type, range: 25, outerConeAngle: 35, innerConeAngle: 30 });
  entity.lookAt(...SUN);
  // A light shines down its y axis.
  entity.rotateLocal(90, 0, 0);
  entity.setPosition(...LAMP);
  return entity.light!;
}

function openStage(app: pc.AppBase, far: number): Stage {
  const device = app.graphicsDevice;
  const root = addChild(app.root);
  const eye = addEye(root, far);
  const sun = addLight(root, 'directional');
  let frame: pc.CameraFrame | undefined;
  return {
    scene: app,
    eye,
    addEye: (other = far) => addEye(root, other),
    add: (spec) => addCrowd(device, root, spec),
    addBlock(centre: Point, size: Point, look = 'plain') {
      const block = addChild(root);
      block.addComponent('render', { type: 'box', material: materialOf(look), castShadows: false });
      block.setPosition(...centre);
      block.setLocalScale(...size);
      return () => block.destroy();
    },
    addShadows(kind) {
      const light = kind === 'cascades' ? sun : addLight(root, kind === 'spot' ? 'spot' : 'omni');
      Object.assign(light, {
        castShadows: true,
        numCascades: 4,
        shadowResolution: 256,
        shadowDistance: far,
        shadowBias: 0.01,
        normalOffsetBias: 0.05,
      });
    },
    addPostProcess() {
      frame = new pc.CameraFrame(app, root.findComponent('camera') as pc.CameraComponent);
      Object.assign(frame.rendering, { samples: device.samples, sceneDepthMap: true });
      frame.update();
    },
    lodOf: (shape) => meshOf(device, shape),
    cull: (options) => cullScene(app, options),
    ready: () => Promise.resolve(),
    render() {
      app.update(0);
      app.render();
    },
    dispose() {
      frame?.destroy();
      root.destroy();
    },
  };
}

export async function openRig(
  canvas: HTMLCanvasElement,
  { antialias = false, isWebGl }: RigOptions = {},
): Promise<Rig> {
  const deviceTypes = [isWebGl ? pc.DEVICETYPE_WEBGL2 : pc.DEVICETYPE_WEBGPU];
  const graphicsDevice = (await pc.createGraphicsDevice(canvas, {
    deviceTypes,
    antialias,
  })) as pc.GraphicsDevice;
  const app = new pc.AppBase(canvas);
  const componentSystems = [
    pc.RenderComponentSystem,
    pc.CameraComponentSystem,
    pc.LightComponentSystem,
  ];
  app.init(Object.assign(new pc.AppOptions(), { graphicsDevice, componentSystems }));
  app.scene.ambientLight = new pc.Color(0.3, 0.3, 0.3);
  app.scene.lighting.shadowAtlasResolution = 256;
  const device = (): GPUDevice => (graphicsDevice as unknown as { wgpu: GPUDevice }).wgpu;
  return {
    name: `PlayCanvas ${pc.version}`,
    device,
    hosts: () => [graphicsDevice, app.renderer, app.renderer.shadowRenderer, device().queue],
    loseDevice() {
      graphicsDevice.debugLoseContext(0);
      return new Promise((resolve) => graphicsDevice.once('devicerestored', resolve));
    },
    openStage: (far = 30) => openStage(app, far),
    dispose: () => app.destroy(),
  };
}
