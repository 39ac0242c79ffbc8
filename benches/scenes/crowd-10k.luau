-- Ten thousand moving shapes.
require("./crowd")(10000)
