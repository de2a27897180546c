// Scenes in the manner of three.js's own examples of instancing, each with the one line added.
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { sequence } from '../../support/culler-scenes.js';
import { createRandom } from '../../support/random.js';
import { field, LEFT } from './stage.js';
import { IS_R187, openTwins, type Side, skinnedCrowd, sunlit } from './twins.js';

const twins = await openTwins({ antialias: true });

/** `build` returns what moves the scene to a time. */
async function animate(
  build: (side: Side) => ((time: number) => void) | Promise<(time: number) => void>,
  expected?: typeof LEFT,
) {
  const rig = await twins(build, { size: 256 });
  for (const time of [0, 0.7, 1.9]) await rig.shows((advance) => advance(time), expected);
  return rig;
}

test('a block of turning shapes, as in webgpu_instance_mesh', async () => {
  const rig = await animate(({ scene, camera }) => {
    const mesh = new THREE.InstancedMesh(
      new THREE.TorusKnotGeometry(0.2, 0.07, 16, 4),
      new THREE.MeshBasicNodeMaterial(),
      1000,
    );
    const tint = TSL.vec3(TSL.hash(TSL.instanceIndex), TSL.hash(TSL.instanceIndex.add(1)), 1);
    mesh.material.colorNode = TSL.mix(TSL.normalWorld, tint, 0.5);
    mesh.instanceMatrix.setUsage(THREE.DynamicDrawUsage);
    camera.position.set(2, 3, 3);
    scene.add(mesh);
    const pose = new THREE.Object3D();
    return (time) => {
      mesh.rotation.set(Math.sin(time / 4), Math.sin(time / 2), 0);
      mesh.count = 1000 - Math.round(50 * time);
      for (const id of sequence(1000)) {
        pose.position.set(
          (id % 10) - 4.5,
          (Math.floor(id / 10) % 10) - 4.5,
          Math.floor(id / 100) - 4.5,
        );
        pose.rotation.set(0, Math.sin(id / 4 + time), 2 * Math.cos(id + time));
        pose.updateMatrix();
        mesh.setMatrixAt(id, pose.matrix);
      }
    };
  });
  await rig.expectCulled();
});

test('dancers on one skeleton, as in webgpu_skinning_instancing', async () => {
  const rig = await animate((side) => {
    const material = new THREE.MeshStandardNodeMaterial({
      roughness: 0.1,
      metalnessNode: TSL.hash(TSL.instanceIndex),
    });
    const { mesh, root, top } = skinnedCrowd(field(material));
    const mixer = new THREE.AnimationMixer(top);
    mixer
      .clipAction(
        new THREE.AnimationClip('sway', 2, [
          new THREE.NumberKeyframeTrack('.rotation[z]', [0, 2], [-0.4, 0.5]),
        ]),
      )
      .play();
    sunlit(side);
    side.scene.add(Object.assign(mesh, { castShadow: true }), root);
    return (time) => mixer.setTime(time);
  });
  await rig.expectCulled();
});

// r187 throws for any morphed instances.
test.skipIf(IS_R187)(
  'a herd with a pose each, as in webgpu_instancing_morph, is left to three.js',
  async () => {
    const rig = await animate((side) => {
      const geometry = new THREE.BoxGeometry(0.6, 0.6, 0.6);
      geometry.morphAttributes.position = [geometry.clone().translate(9, 1, 0).attributes.position];
      const mesh = field(new THREE.MeshStandardMaterial({ flatShading: true }), { geometry });
      const pose = new THREE.Mesh(geometry);
      sunlit(side);
      side.scene.add(Object.assign(mesh, { castShadow: true }));
      return (time) => {
        for (const id of sequence(mesh.count)) {
          pose.morphTargetInfluences![0] = Math.abs(Math.sin(id + time));
          mesh.setMorphAt(id, pose);
        }
        mesh.morphTexture!.needsUpdate = true;
      };
    }, LEFT);
    expect((await rig.stats()).tested).toBe(0);
  },
);

test('a cloud of three shapes of which a few turn, as in webgpu_mesh_batch', async () => {
  const rig = await animate(({ scene }) => {
    const material = new THREE.MeshBasicNodeMaterial();
    material.outputNode = TSL.vec4(TSL.diffuseColor.mul(TSL.normalView.y.mul(0.5).add(1)).rgb, 1);
    const mesh = Object.assign(new THREE.BatchedMesh(512, 1500, 3000, material), {
      frustumCulled: false,
    });
    for (const shape of [
      new THREE.ConeGeometry(0.4, 0.9),
      new THREE.BoxGeometry(0.6, 0.6, 0.6),
      new THREE.SphereGeometry(0.4, 16, 8),
    ])
      mesh.addGeometry(shape);
    const random = createRandom(161);
    const matrix = new THREE.Matrix4();
    for (const id of sequence(512)) {
      matrix
        .makeRotationX(random.range(0, 6))
        .setPosition(2 * (id % 8) - 7, 2 * ((id >> 3) % 8) - 7, 2 * (id >> 6) - 11);
      mesh
        .setMatrixAt(mesh.addInstance(id % 3), matrix)
        .setColorAt(id, new THREE.Color(random.index(2 ** 24)));
    }
    scene.add(mesh);
    return (time) => {
      for (const id of sequence(16, 280))
        mesh.setMatrixAt(
          id,
          mesh.getMatrixAt(id, matrix).multiply(new THREE.Matrix4().makeRotationY(time)),
        );
      mesh.rotation.y = time / 9;
    };
  });
  await rig.expectCulled();
});

/** A binary glTF of one octahedron, 900 times under a turned node. */
function instancedGltf(): ArrayBuffer {
  const { position, normal } = new THREE.OctahedronGeometry(0.7).attributes;
  const ids = sequence(900);
  const arrays = [
    position.array,
    normal.array,
    ids.flatMap((id) => [2 * (id % 30) - 30, 0, 2 * Math.floor(id / 30) - 30]),
    ids.flatMap((id) => [0, Math.sin(id), 0, Math.cos(id)]),
    ids.flatMap((id) => [1, 1 + (id % 3), 0.8]),
  ].map((numbers) => Float32Array.from(numbers));
  let end = 0;
  const json = {
    asset: { version: '2.0' },
    extensionsUsed: ['EXT_mesh_gpu_instancing'],
    scenes: [{ nodes: [0] }],
    nodes: [
      { rotation: [0, 0.6, 0, 0.8], children: [1] },
      {
        mesh: 0,
        extensions: {
          EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 2, ROTATION: 3, SCALE: 4 } },
        },
      },
    ],
    meshes: [{ primitives: [{ attributes: { POSITION: 0, NORMAL: 1 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { metallicFactor: 0 } }],
    bufferViews: arrays.map(({ byteLength }) => ({
      buffer: 0,
      byteLength,
      byteOffset: (end += byteLength) - byteLength,
    })),
    accessors: [3, 3, 3, 4, 3].map((size, bufferView) => ({
      bufferView,
      componentType: 5126,
      type: `VEC${size}`,
      count: arrays[bufferView].length / size,
      ...(bufferView === 0 && { min: [-0.7, -0.7, -0.7], max: [0.7, 0.7, 0.7] }),
    })),
    buffers: [{ byteLength: end }],
  };
  const text = JSON.stringify(json);
  const head = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const chunks = [
    words(0x46546c67, 2, 28 + head.length + end, head.length, 0x4e4f534a),
    head,
    words(end, 0x004e4942),
  ];
  return Uint8Array.from(
    Buffer.concat([...chunks, ...arrays.map(({ buffer }) => Buffer.from(buffer))]),
  ).buffer;
}

test('a glTF with EXT_mesh_gpu_instancing', async () => {
  const rig = await animate(async (side) => {
    const { scene } = await new GLTFLoader().parseAsync(instancedGltf(), '');
    scene.traverse((object) => (object.castShadow = true));
    sunlit(side);
    side.scene.add(scene);
    return (time) => (scene.position.x = 3 * time);
  });
  await rig.expectCulled();
});
