// Keeps the cameras in the URL, so that a link shows the same view.
import { vec3 } from 'webgpu-cull';
import { MAX_PITCH, type Pose } from './camera.js';
import type { Rig, Steering } from './rig.js';
import { saveParameters } from './url-settings.js';

/** Safari refuses more than three changes of the URL a second. */
const SAVE_MILLISECONDS = 400;
/** Beyond the shape of any window. */
const MAX_ASPECT = 1e4;

const textOf = (numbers: number[]): string =>
  numbers.map((value) => Number(value.toPrecision(7))).join('_');

const poseText = (pose?: Pose): string | undefined =>
  pose && textOf([...vec3.toArray(pose.eye), pose.yaw, pose.pitch, pose.distance]);

function parsePose(text: string): Pose | undefined {
  const numbers = text.split('_').map((part) => Number(part || NaN));
  const [x, y, z, yaw, pitch, distance] = numbers;
  const isPose =
    numbers.length === 6 &&
    numbers.every(Number.isFinite) &&
    Math.abs(pitch) <= MAX_PITCH &&
    Math.min(y, distance) > 0;
  return isPose ? { eye: { x, y, z }, yaw, pitch, distance } : undefined;
}

function parseAspect(text: string): number | undefined {
  const aspect = Number(text);
  return aspect >= 1 / MAX_ASPECT && aspect <= MAX_ASPECT ? aspect : undefined;
}

function parametersOf({ subject, frozen }: Steering): Record<string, string | undefined> {
  return {
    camera: poseText(subject),
    observer: poseText(frozen?.observer),
    aspect: frozen && textOf([frozen.aspect]),
  };
}

/** Steers the rig as the URL says, and then saves each change. Returns a complaint for each bad value. */
export function linkCameras(rig: Rig): string[] {
  const complaints: string[] = [];
  function read<Value>(key: string, parse: (text: string) => Value | undefined): Value | undefined {
    const text = new URLSearchParams(location.search).get(key);
    const value = text === null ? undefined : parse(text);
    if (text !== null && !value) complaints.push(`Ignored ${key}=${text}: copy the whole link.`);
    return value;
  }
  const aspect = read('aspect', parseAspect);
  const observer = read('observer', parsePose);
  rig.steering = {
    subject: read('camera', parsePose),
    frozen: aspect ? { aspect, observer } : undefined,
  };
  setInterval(() => saveParameters(parametersOf(rig.steering)), SAVE_MILLISECONDS);
  return complaints;
}
