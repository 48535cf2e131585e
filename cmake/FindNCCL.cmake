# The header alone: LibTorch makes all calls to the library. The one beside the torch wheel comes first, since an older
# header would make ncclConfig_t too small for the wheel's library.
include(FindPackageHandleStandardArgs)
find_path(NCCL_INCLUDE_DIR nccl.h PATHS ${COGNATE_NVIDIA_WHEELS}/nccl/include NO_DEFAULT_PATH)
find_path(NCCL_INCLUDE_DIR nccl.h)
find_package_handle_standard_args(NCCL REQUIRED_VARS NCCL_INCLUDE_DIR)
