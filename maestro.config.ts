// Contributors bring their own agents. Probes name the tests that matter; CI runs them all.
export default {
  builder: { agent: "external" },
  verifier: { agent: "external" },
  checks: ["npm run lint"],
};
