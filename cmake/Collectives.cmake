# What the layer `distributed` needs for c10d's backends.
target_compile_definitions(cognate_distributed PRIVATE USE_DISTRIBUTED USE_C10D_GLOO)

# conda-forge's LibTorch has Gloo compiled in, but not the five Gloo headers that ProcessGroupGloo.hpp includes.
find_path(GLOO_INCLUDE_DIR gloo/rendezvous/store.h HINTS ${TORCH_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(NOT GLOO_INCLUDE_DIR)
  foreach(header algorithm common/error context rendezvous/store transport/device)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/gloo_declarations.h.in ${PROJECT_BINARY_DIR}/declarations/gloo/${header}.h
                   COPYONLY)
  endforeach()
  target_include_directories(cognate_distributed SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/declarations)
endif()

if(TARGET torch_cuda)
  find_package(NCCL MODULE)
  if(NCCL_FOUND)
    target_compile_definitions(cognate_distributed PRIVATE COGNATE_NCCL USE_C10D_NCCL)
    target_include_directories(cognate_distributed SYSTEM BEFORE PRIVATE ${NCCL_INCLUDE_DIR})
  else()
    message(WARNING "Found no nccl.h, so this build cannot train on several GPUs; set NCCL_INCLUDE_DIR")
  endif()
endif()
