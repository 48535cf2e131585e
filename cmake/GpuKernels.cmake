# Cognate's own GPU kernels travel as text, which NVRTC compiles for the card at hand. No CUDA compiler is needed.
foreach(file mask.h cuda/arguments.h cuda/primitives.cuh cuda/kernels.h)
  cognate_embed_text(cognate_kernels src/kernels/${file})
endforeach()
if(TARGET torch_cuda)
  target_link_libraries(cognate_kernels PUBLIC NVRTC::NVRTC)
endif()

# All calls to CUDA and NCCL stand in these files. Each is an object of its own, so a program can link others in their place.
set(COGNATE_CUDA_CALLERS src/kernels/cuda/driver.cpp src/kernels/cuda/launch.cpp src/distributed/nccl.cpp)
set_source_files_properties(${COGNATE_CUDA_CALLERS} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
