import { checkRequestOptions } from '../gpu/readback/requests.js';
import { checkOptions, readGeometry } from './arguments.js';
import { Scheduler } from './scheduler.js';
import type { AutoLods, AutoLodsOptions } from './types.js';

/** Makes LODs with the optional package `meshoptimizer`, in a worker that lives only while there is work. */
export function autoLods(options: AutoLodsOptions = {}): AutoLods {
  checkOptions(options);
  const { pixels = 1, onProgress } = options;
  const scheduler = new Scheduler(pixels, onProgress);
  return {
    pixels,
    simplify(geometry, request = {}) {
      // Not `async`: a second promise would turn an abort that nobody awaits into an unhandled rejection.
      try {
        checkRequestOptions(request, ['signal']);
        return scheduler.add(readGeometry(geometry), request.signal);
      } catch (error) {
        return Promise.reject(error);
      }
    },
  };
}
