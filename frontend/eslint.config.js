import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

/** Folders are flat and reach one another only through aliases, so these patterns see every import between layers. */
function layer(files, forbidden, message) {
  const patterns = [
    { group: forbidden, message },
    { regex: "^\\.\\./", message: "Reach another folder through @sdk or @/." },
  ];
  return { files: [files], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default defineConfig(
  { ignores: ["dist", "sdk/schema.d.ts", "test-results", "playwright-report"] },
  js.configs.recommended,
  {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    files: ["src/**"],
    extends: [hooks.configs.flat.recommended],
    rules: {
      "react-hooks/incompatible-library": "off", // concerns only the React Compiler, which is not in use
      "no-restricted-syntax": [
        "error",
        { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message: "Text stays text." },
      ],
    },
  },
  layer("sdk/**", ["@/*", "react", "react-dom"], "The SDK stands alone."),
  layer("src/ui/**", ["@/state/*", "@/features/*", "@/shell/*"], "Primitives know nothing of the app's state."),
  layer("src/state/**", ["@/features/*", "@/shell/*"], "State knows nothing of screens."),
  layer("src/features/**", ["@/features/*", "@/shell/*"], "Features never import one another; the shell joins them."),
);
