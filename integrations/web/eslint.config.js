import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'js/wasm', 'site/wasm', 'target'] },
  js.configs.recommended,
  {
    ignores: ['tests/**'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  // The type checker finds undefined names in the source. A test has both Node's globals and a page's.
  { rules: { 'no-undef': 'off' } },
);
