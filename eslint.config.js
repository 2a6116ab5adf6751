import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

// Data flows one way. Each folder of src/ may import only those listed, and `support`.
const MAY_IMPORT = {
  support: [],
  resources: [],
  snapshot: ['resources'],
  sources: ['resources', 'snapshot'],
  checks: ['resources', 'snapshot'],
  diagnosis: ['resources', 'snapshot', 'checks'],
  config: ['checks', 'diagnosis'],
  output: ['diagnosis'],
  bundle: ['resources', 'snapshot', 'sources', 'checks', 'diagnosis', 'output'],
  delivery: ['resources', 'snapshot', 'sources', 'checks', 'diagnosis', 'output'],
};
const LAYERS = [...Object.keys(MAY_IMPORT), 'commands'];
const PURE = ['resources', 'snapshot', 'checks', 'diagnosis'];

const importDirection = Object.entries(MAY_IMPORT).map(([layer, allowed]) => {
  const banned = LAYERS.filter((other) => ![layer, 'support', ...allowed].includes(other));
  const patterns = [{ regex: `^(\\.\\./)+(${banned.join('|')})/`, message: 'See docs/architecture.md.' }];
  if (PURE.includes(layer)) patterns.push({ regex: '^node:', message: `${layer}/ does no I/O.` });
  return { files: [`src/${layer}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

const readsTheClock = [
  "CallExpression[callee.object.name='Date'][callee.property.name='now']",
  "NewExpression[callee.name='Date'][arguments.length=0]",
].map((selector) => ({ selector, message: "Use the run's clock, so that live and offline diagnosis agree." }));

export default typescript.config(
  { ignores: ['dist', 'coverage', '.cache'] },
  js.configs.recommended,
  typescript.configs.strict,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: 'error' } },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  {
    files: ['bin/**'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  importDirection,
  { files: PURE.map((layer) => `src/${layer}/**`), rules: { 'no-restricted-syntax': ['error', ...readsTheClock] } },
);
