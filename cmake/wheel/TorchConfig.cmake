# LibTorch from the torch wheel for CUDA 13, with no CUDA toolkit: the wheel's own package file asks for nvcc.
#   cmake -DTorch_DIR=cmake/wheel -DCOGNATE_SITE=FOLDER
# FOLDER is a site-packages that holds torch and cuda-toolkit[crt,cccl].
set(_torch ${COGNATE_SITE}/torch)
set(_cuda ${COGNATE_SITE}/nvidia/cu13)
if(NOT EXISTS ${_torch}/lib/libtorch_cuda.so OR NOT EXISTS ${_cuda}/include/crt)
  message(FATAL_ERROR "COGNATE_SITE is '${COGNATE_SITE}'; install torch and cuda-toolkit[crt,cccl] there with pip")
endif()

foreach(_library c10 c10_cuda torch_cpu torch_cuda)
  add_library(${_library} SHARED IMPORTED)
  set_property(TARGET ${_library} PROPERTY IMPORTED_LOCATION ${_torch}/lib/lib${_library}.so)
endforeach()

set(TORCH_INCLUDE_DIRS ${_torch}/include ${_torch}/include/torch/csrc/api/include)
add_library(torch INTERFACE IMPORTED)
target_include_directories(torch INTERFACE ${TORCH_INCLUDE_DIRS} ${_cuda}/include ${_cuda}/include/cccl)
# torch_cuda registers its kernels as it loads, so it must stay even if nothing calls it. The driver may be absent.
target_link_libraries(torch INTERFACE -Wl,--push-state,--no-as-needed torch_cuda -Wl,--pop-state torch_cpu c10
                                      ${_cuda}/lib/libcudart.so.13)
target_link_options(torch INTERFACE LINKER:--allow-shlib-undefined)
