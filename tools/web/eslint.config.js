import js from "@eslint/js";
import globals from "globals";

// Paths are from the repository's root. Tests also have code that they run in the page.
export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": ["error", { destructuring: "all" }] } },
  { files: ["src/serve/page/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tools/web/site/*.js"], languageOptions: { globals: globals.worker } },
  { files: ["tools/web/*.js", "tools/web/tests/**/*.js"], languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];
