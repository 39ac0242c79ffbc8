-- A hundred thousand moving shapes.
require("./crowd")(100000)
