import js from "@eslint/js";
import globals from "globals";

const PARSES_HTML = "/^(innerHTML|outerHTML)$/";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.webextensions } },
    rules: {
      eqeqeq: ["error", "smart"],
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: `AssignmentExpression[left.property.name=${PARSES_HTML}], [callee.property.name=insertAdjacentHTML]`,
          message: "Build elements with h(), so that outside text stays text.",
        },
      ],
    },
  },
];
