import js from "@eslint/js";
import globals from "globals";

// Paths are relative to the repository, from where ESLint is run.
export default [
  { ignores: ["tests/page/generated"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["tests/page/*.js"], languageOptions: { globals: globals.node } },
];
