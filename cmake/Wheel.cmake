# The wheel has the program twice, since the torch beside it may have no CUDA. This one takes the files that
# GpuKernels.cmake lists without it, and scripts/pack_wheel.py removes its links to CUDA's libraries.
add_executable(cognate-cpu EXCLUDE_FROM_ALL ${COGNATE_CUDA_CALLERS})
target_compile_options(cognate-cpu PRIVATE -UCOGNATE_CUDA)
target_link_libraries(cognate-cpu PRIVATE cognate_cli_main)
