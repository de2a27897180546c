import source from '../../../shaders/culler/scene/edit-scene.wgsl?kernel';
import type { Records } from '../../gpu/buffer-arguments.js';
import { bindable } from '../../gpu/buffers.js';
import type { Recording, Resources } from '../../gpu/recording.js';
import { shaderOf } from '../../gpu/shader.js';
import { windowLength } from '../../gpu/windows.js';

const { structs } = shaderOf(source);

export interface RecordWindow {
  readonly first: number;
  readonly count: number;
  readonly resources: Resources<'columns' | 'record_words' | 'record_window'>;
}

/**
 * Binds each run of the first `end` records that fits a binding. A record has `recordBytes`, and
 * the first is that of `firstId`.
 */
export function* recordWindows(
  recording: Recording,
  records: Records,
  recordBytes: number,
  end = records.count,
  firstId = 0,
): Generator<RecordWindow> {
  const { buffer, offset, stride } = records;
  const length = windowLength(recording.device, stride);
  for (let first = 0; first < end; first += length) {
    // The binding does not follow `end`, so that its bind groups last.
    const size = (Math.min(length, records.count - first) - 1) * stride + recordBytes;
    const { binding, firstWord } = bindable({ buffer, offset: offset + first * stride, size });
    const count = Math.min(length, end - first);
    const record_window = recording.params(structs.RecordWindow, {
      first_id: firstId + first,
      count,
      first_word: firstWord,
      stride_words: stride / 4,
    });
    yield { first, count, resources: { columns: binding, record_words: binding, record_window } };
  }
}
