import { writeFileSync } from 'node:fs';
import { referencePages } from './api-reference.js';
import { readDeclarations } from './declarations.js';

for (const [file, text] of Object.entries(referencePages(readDeclarations(process.cwd()))))
  writeFileSync(`docs/api/${file}`, text);
