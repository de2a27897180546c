import type { CullRequest, View } from 'webgpu-cull';
import type { Camera } from '../camera.js';
import type { Surface } from '../render/surface.js';

export function cullRequest(
  view: View,
  { viewMatrix, projectionMatrix }: Camera,
  { canvas }: Surface,
): CullRequest {
  return {
    view,
    viewMatrix,
    projectionMatrix,
    depth: 'reversed',
    viewport: { width: canvas.width, height: canvas.height },
  };
}
