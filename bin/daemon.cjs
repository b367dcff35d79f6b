require("./launch.cjs").run("daemon");
