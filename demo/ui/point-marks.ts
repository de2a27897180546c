// Marks the point that distances start from. A mark in the scene would shrink to nothing in the inset.
import { vec3 } from 'webgpu-cull';
import { project, type Camera } from '../camera.js';
import type { Settings } from '../settings.js';
import { element } from './dom.js';

export function showPointMarks(
  cameras: Record<'view' | 'inset', Camera>,
  { color, pointX, pointY, pointZ }: Settings,
): void {
  const point = vec3.create(pointX, pointY, pointZ);
  for (const [canvas, camera] of Object.entries(cameras)) {
    const mark = element(`${canvas}-mark`);
    const place = color === 'distance' ? project(camera, point) : undefined;
    mark.hidden = !place;
    if (!place) continue;
    mark.style.setProperty('--across', String((1 + place.x) / 2));
    mark.style.setProperty('--down', String((1 - place.y) / 2));
  }
}
