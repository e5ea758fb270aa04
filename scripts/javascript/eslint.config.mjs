import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // Classic scripts, because a browser refuses modules in a page that is opened from disk.
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off", // tsc knows the browser's names, and those of the other scripts
      "eqeqeq": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "strict": ["error", "global"],
    },
  },
];
