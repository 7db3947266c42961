import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: [".tools", "dist", "docs/example-site/site", "target", "web/pkg"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { languageOptions: { globals: globals.browser } },
  // Browser tests run in Node and hand functions to the page, so they see both sets of globals.
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  {
    files: ["**/*.ts"],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
];
