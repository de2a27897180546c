import { element } from '../ui/dom.js';
import { chosenFiles, droppedFiles, type GivenFile, isModel } from './files.js';

/** Takes files from the button and from drops anywhere on the page, and holds the latest until they are asked for. */
export class Intake {
  private waiting?: Promise<GivenFile[]>;
  private last: GivenFile[] = [];

  constructor(onGiven: () => void) {
    const input = element<HTMLInputElement>('files');
    const give = (files: Promise<GivenFile[]>): void => {
      this.waiting = files;
      // It is awaited only at the next frame.
      files.catch(() => {});
      onGiven();
    };
    const mark = (isOver: boolean): boolean =>
      document.body.toggleAttribute('data-dragging', isOver);
    const hasFiles = (event: DragEvent): boolean =>
      event.dataTransfer?.types.includes('Files') === true;
    element('open').addEventListener('click', () => input.click());
    input.addEventListener('change', () => {
      if (input.files!.length > 0) give(Promise.resolve(chosenFiles(input.files!)));
      // Otherwise choosing the same file again would be no change.
      input.value = '';
    });
    addEventListener('dragover', (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      mark(true);
    });
    addEventListener('dragleave', () => mark(false));
    addEventListener('drop', (event) => {
      if (!hasFiles(event)) return;
      event.preventDefault();
      mark(false);
      give(droppedFiles(event.dataTransfer!));
    });
  }

  get hasFiles(): boolean {
    return this.waiting !== undefined;
  }

  /** Buffers and images that come with no model are added to the last, since a phone may let only one be chosen at a time. */
  async take(): Promise<GivenFile[]> {
    const { waiting } = this;
    this.waiting = undefined;
    const files = await waiting!;
    const isPart = ({ path }: GivenFile): boolean =>
      /\.(bin|png|jpe?g|webp|avif|ktx2)$/i.test(path);
    const isAddition = !files.some(isModel) && files.some(isPart);
    const paths = new Set(files.map(({ path }) => path));
    const kept = isAddition ? this.last.filter(({ path }) => !paths.has(path)) : [];
    const all = [...kept, ...files];
    if (all.some(isModel)) this.last = all;
    return all;
  }
}
