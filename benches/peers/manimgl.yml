# The frame rate of the other tools.
camera: { fps: 60 }
