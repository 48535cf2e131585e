# Arrow and Parquet, from the system, from conda or from a pyarrow wheel under one of the prefixes.
include(FindPackageHandleStandardArgs)
set(wheels "")
foreach(prefix ${CMAKE_PREFIX_PATH} $ENV{CMAKE_PREFIX_PATH})
  file(GLOB found ${prefix}/lib/python3*/site-packages/pyarrow)
  list(APPEND wheels ${found})
endforeach()
find_path(ArrowLibraries_INCLUDE_DIR parquet/arrow/reader.h HINTS ${wheels} PATH_SUFFIXES include)
cmake_path(GET ArrowLibraries_INCLUDE_DIR PARENT_PATH root)
foreach(name arrow parquet)
  file(GLOB versioned RELATIVE "${root}" "${root}/lib${name}.so.*") # a wheel has no plain lib*.so
  find_library(ArrowLibraries_${name} NAMES ${versioned} ${name} HINTS "${root}" "${root}/lib")
endforeach()
find_package_handle_standard_args(ArrowLibraries REQUIRED_VARS ArrowLibraries_arrow ArrowLibraries_parquet
                                                               ArrowLibraries_INCLUDE_DIR)
