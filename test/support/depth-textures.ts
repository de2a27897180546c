import { onTestFinished } from 'vitest';
import type { DepthImage } from './occlusion-reference.js';

const code = `
  @group(0) @binding(0) var depths: texture_2d<f32>;

  @vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1) * 4 - 1, f32(index >> 1) * 4 - 1, 0, 1);
  }

  @fragment fn copy(@builtin(position) pixel: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(depths, vec2u(pixel.xy), 0).x;
  }`;

/** A depth texture with these contents. They are drawn, as few depth formats can be copied to. */
export function depthTextureOf(
  device: GPUDevice,
  { width, height, samples }: DepthImage,
  format: GPUTextureFormat = 'depth32float',
) {
  const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_DST } = GPUTextureUsage;
  const size = [width, height];
  const texture = device.createTexture({
    size,
    format,
    sampleCount: samples.length,
    usage: RENDER_ATTACHMENT | TEXTURE_BINDING,
  });
  onTestFinished(() => texture.destroy());
  const module = device.createShaderModule({ code });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [],
    depthStencilAttachment: {
      view: texture.createView(),
      depthClearValue: 0.5,
      depthLoadOp: 'clear',
      depthStoreOp: 'store',
      ...(format.includes('stencil') && { stencilLoadOp: 'clear', stencilStoreOp: 'store' }),
    },
  });
  samples.forEach((depths, sample) => {
    const source = device.createTexture({
      size,
      format: 'r32float',
      usage: TEXTURE_BINDING | COPY_DST,
    });
    onTestFinished(() => source.destroy());
    device.queue.writeTexture({ texture: source }, depths, { bytesPerRow: width * 4 }, size);
    const pipeline = device.createRenderPipeline({
      layout: 'auto',
      vertex: { module },
      fragment: { module, targets: [] },
      depthStencil: { format, depthWriteEnabled: true, depthCompare: 'always' },
      multisample: { count: samples.length, mask: 1 << sample },
    });
    const entries = [{ binding: 0, resource: source.createView() }];
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    pass.draw(3);
  });
  pass.end();
  device.queue.submit([encoder.finish()]);
  return texture;
}
