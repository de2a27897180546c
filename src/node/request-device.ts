import { inspect } from 'node:util';
import { CullError } from '../errors.js';
import { dawnInstance } from './dawn.js';

/** What to ask of the adapter and the device. By default: no features, and the default limits. */
export interface RequestDeviceOptions {
  /** `'core'` by default. `'compatibility'` has lower limits and stricter validation. */
  readonly featureLevel?: 'core' | 'compatibility';
  /** Which adapter to prefer, where there are several. */
  readonly powerPreference?: 'low-power' | 'high-performance';
  /** Features to enable, such as `'timestamp-query'`. */
  readonly requiredFeatures?: readonly GPUFeatureName[];
  /** Limits to raise, by name. */
  readonly requiredLimits?: Readonly<Record<string, number>>;
  /** Passed to Dawn, such as `'disable-dawn-features=timestamp_quantization'`. */
  readonly dawnFlags?: readonly string[];
}

// Dawn destroys a device that is collected, which aborts the maps of buffers still in use.
const liveDevices = new Set<GPUDevice>();

const NO_ADAPTER =
  'No WebGPU adapter was found. Install a driver for your GPU, or use a software adapter. ' +
  'On Debian: `apt-get install chromium-common libvulkan1`, then run with ' +
  'VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json. Elsewhere, set VK_ICD_FILENAMES ' +
  'to the vk_swiftshader_icd.json of a Chrome or Chromium install.';

const isStringArray = (value: unknown): boolean =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');

const OPTION_RULES: Record<string, [expected: string, accepts: (value: unknown) => boolean]> = {
  featureLevel: [
    "'core' or 'compatibility'",
    (value) => value === 'core' || value === 'compatibility',
  ],
  powerPreference: [
    "'low-power' or 'high-performance'",
    (value) => value === 'low-power' || value === 'high-performance',
  ],
  requiredFeatures: ['an array of feature names', isStringArray],
  requiredLimits: [
    'an object of limit names and whole numbers',
    (value) =>
      typeof value === 'object' &&
      value !== null &&
      Object.values(value).every(Number.isSafeInteger),
  ],
  dawnFlags: [
    "an array of 'name=value' strings",
    (value) => isStringArray(value) && (value as string[]).every((flag) => flag.includes('=')),
  ],
};

/**
 * A headless device from Dawn, through the optional `webgpu` package. Also installs the WebGPU
 * globals, such as `GPUBufferUsage`.
 *
 * The process ends by itself once the device is idle, whether or not it was destroyed. Before
 * calling `process.exit()`, await `device.queue.onSubmittedWorkDone()`.
 *
 * Rejects with an `'unsupported'` error when there is no adapter, or none that meets the options.
 */
export async function requestDevice(options: RequestDeviceOptions = {}): Promise<GPUDevice> {
  checkOptions(options);
  const { featureLevel = 'core', powerPreference, dawnFlags = [] } = options;
  const { requiredFeatures = [], requiredLimits = {} } = options;

  const gpu = await dawnInstance(dawnFlags);
  const adapter = await gpu.requestAdapter({ featureLevel, powerPreference }).catch(noAdapter);
  if (!adapter) return noAdapter();

  const device = await adapter
    .requestDevice({ requiredFeatures: [...requiredFeatures], requiredLimits })
    .catch((cause: Error) => {
      throw new CullError(
        'unsupported',
        `The adapter '${adapter.info.device}' refused requiredFeatures ${inspect(requiredFeatures)} with requiredLimits ${inspect(requiredLimits)}; ask for less. ${cause.message}`,
        { cause },
      );
    });
  liveDevices.add(device);
  void device.lost.then(() => liveDevices.delete(device));
  return device;
}

function noAdapter(cause?: unknown): never {
  throw new CullError('unsupported', NO_ADAPTER, { cause });
}

function checkOptions(options: RequestDeviceOptions): void {
  if (typeof options !== 'object' || options === null) {
    throw new CullError('invalid-argument', `options is ${inspect(options)}; pass an object`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(OPTION_RULES, name)) {
      const known = Object.keys(OPTION_RULES).join(', ');
      throw new CullError('invalid-argument', `options.${name} is unknown; use ${known}`);
    }
    const [expected, accepts] = OPTION_RULES[name];
    if (value !== undefined && !accepts(value)) {
      throw new CullError(
        'invalid-argument',
        `options.${name} is ${inspect(value)}; pass ${expected}`,
      );
    }
  }
}
