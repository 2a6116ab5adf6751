import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const JUDGING = ['resources', 'snapshot', 'facts', 'remedies', 'verdicts', 'checks'];

// Data flows one way. Each folder of src/ may import only those listed, and `support`.
const MAY_IMPORT = {
  support: [],
  resources: [],
  snapshot: ['resources'],
  sources: ['resources', 'snapshot'],
  facts: ['resources', 'snapshot'],
  remedies: ['resources', 'snapshot', 'facts'],
  verdicts: ['resources', 'snapshot', 'facts', 'remedies'],
  checks: ['resources', 'snapshot', 'facts', 'remedies', 'verdicts'],
  diagnosis: JUDGING,
  config: [...JUDGING, 'diagnosis'],
  output: ['diagnosis'],
  bundle: [...JUDGING, 'diagnosis', 'sources', 'output'],
  delivery: [...JUDGING, 'diagnosis', 'sources', 'output'],
  fix: [...JUDGING, 'diagnosis', 'sources'],
  app: [...JUDGING, 'diagnosis', 'sources', 'config', 'output', 'bundle', 'delivery', 'fix'],
};
const LAYERS = [...Object.keys(MAY_IMPORT), 'commands'];
const PURE = [...JUDGING, 'diagnosis'];

function bannedIn(layer) {
  const allowed = MAY_IMPORT[layer];
  const banned = LAYERS.filter((other) => ![layer, 'support', ...allowed].includes(other));
  const patterns = [{ regex: `^(\\.\\./)+(${banned.join('|')})/`, message: 'See docs/architecture.md.' }];
  if (PURE.includes(layer)) patterns.push({ regex: '^node:', message: `${layer}/ does no I/O.` });
  if (['facts', 'verdicts', 'checks'].includes(layer)) {
    const message = 'Steps are operations, and only remedies/ turns them into commands.';
    patterns.push({ regex: 'support/shell\\.js$', allowImportNames: ['placeholder'], message });
  }
  return patterns;
}

const ban = (patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });

// Inside a subject's folder, `./` and `../SUBJECT/` hold nothing but checks.
const ANOTHER_CHECK = {
  regex: '^(\\./|\\.\\./[^./]+/|(\\.\\./)+(index\\.js|checks/))',
  message: 'No check imports another. Share through facts/, remedies/ or verdicts/.',
};

const importDirection = [
  ...Object.keys(MAY_IMPORT).map((layer) => ({ files: [`src/${layer}/**`], rules: ban(bannedIn(layer)) })),
  {
    files: ['src/checks/*/**'],
    ignores: ['src/checks/*/index.ts'],
    rules: ban([...bannedIn('checks'), ANOTHER_CHECK]),
  },
];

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
