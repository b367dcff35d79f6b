export default {
  checks: ["npm run lint", "npm test"],
  proof: { timeoutSeconds: 900 },
};
