VERSION: str
PROGRAM: str  # from this folder
LIBTORCH: str  # the file that it was linked with; empty in the wheel
TORCH_VERSION: str  # that the wheel needs
