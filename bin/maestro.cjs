#!/usr/bin/env node
// CommonJS, because merely starting Node's module loader costs a quarter of Node's own start-up.
const { isOutdated, run } = require("./launch.cjs");

const start = () => run("cli", { command: process.argv[2] });

if (!isOutdated()) start();
else {
  import("./bundle.js")
    .then(({ bundle }) => bundle())
    .then(start, (error) => {
      console.error(error.message);
      process.exitCode = 1;
    });
}
