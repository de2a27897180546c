import { expect, test } from 'vitest';
import { Patches } from '../../src/adapters/core/patches.js';

class Speller {
  spell() {
    return '';
  }
}

function patch(owner: Speller, letter: string) {
  const patches = new Patches();
  patches.wrap(owner, 'spell', (stock) => () => stock() + letter);
  return patches;
}

test.each(['abc', 'acb', 'bac', 'bca', 'cab', 'cba'])(
  'patches of one method, as of several scenes, can be undone in the order %s',
  (order) => {
    const owner = new Speller();
    const byLetter = Object.fromEntries(
      ['a', 'b', 'c'].map((letter) => [letter, patch(owner, letter)]),
    );
    let expected = 'abc';
    for (const letter of order) {
      byLetter[letter].undo();
      expected = expected.replace(letter, '');
      expect(owner.spell()).toBe(expected);
    }
    expect(Object.hasOwn(owner, 'spell')).toBe(false);
  },
);

test('patches that take turns do not pile up', () => {
  const owner = new Speller();
  let older = patch(owner, 'a');
  // A chain of this length would overflow the stack.
  for (let turn = 0; turn < 50_000; turn++) {
    const newer = patch(owner, 'a');
    older.undo();
    older = newer;
  }
  expect(owner.spell()).toBe('a');
});

test("someone else's wrapper stays, and ours under it does nothing", () => {
  const owner = new Speller();
  const ours = patch(owner, 'a');
  const below = owner.spell.bind(owner);
  owner.spell = () => `${below()}x`;
  ours.undo();
  expect(owner.spell()).toBe('x');
});
