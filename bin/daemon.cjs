// Its client hangs up once it serves, so the cache holds what a start needs, and no more.
require("./launch.cjs").run("daemon", { cacheAt: "disconnect" });
