# The one that LibTorch uses: from the wheels beside torch, which have no unversioned name, or else from the toolkit.
include(FindPackageHandleStandardArgs)
set(_wheels ${COGNATE_NVIDIA_WHEELS}/cu13 ${COGNATE_NVIDIA_WHEELS}/cuda_nvrtc)
find_path(NVRTC_INCLUDE_DIR nvrtc.h PATHS ${_wheels} PATH_SUFFIXES include NO_DEFAULT_PATH)
find_path(NVRTC_INCLUDE_DIR nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_library(NVRTC_LIBRARY NAMES libnvrtc.so.13 libnvrtc.so.12 PATHS ${_wheels} PATH_SUFFIXES lib NO_DEFAULT_PATH)
find_library(NVRTC_LIBRARY nvrtc HINTS ${CUDAToolkit_LIBRARY_DIR})
find_package_handle_standard_args(NVRTC REQUIRED_VARS NVRTC_LIBRARY NVRTC_INCLUDE_DIR)
if(NVRTC_FOUND AND NOT TARGET NVRTC::NVRTC)
  add_library(NVRTC::NVRTC SHARED IMPORTED)
  set_target_properties(NVRTC::NVRTC PROPERTIES IMPORTED_LOCATION ${NVRTC_LIBRARY}
                                                INTERFACE_INCLUDE_DIRECTORIES ${NVRTC_INCLUDE_DIR})
endif()
