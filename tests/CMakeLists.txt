find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One test program from the *_test.cpp files of the given layers. Tests that drive the command are in Python.
function(cognate_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program TORCH "" LAYERS)
  add_executable(${name} support/main.cpp)
  foreach(layer ${program_LAYERS})
    file(GLOB sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
    target_sources(${name} PRIVATE ${sources})
    target_link_libraries(${name} PUBLIC cognate_${layer})
  endforeach()
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PUBLIC GTest::gmock rapidcheck)
  cognate_warnings(${name})
  if(program_TORCH)
    cognate_use_torch(${name})
  else()
    target_compile_options(${name} PRIVATE -O1) # compiles faster
  endif()
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

cognate_test_program(text_tests LAYERS base syntax augment tokenize pickle data metrics)
cognate_test_program(tensor_tests TORCH LAYERS kernels models infer distributed tasks train)

add_executable(probe support/probe.cpp)
target_link_libraries(probe PUBLIC cognate_train)
cognate_use_torch(probe)
cognate_warnings(probe)

add_executable(faulty support/faults.cpp)
target_link_libraries(faulty PUBLIC cognate_cli_main)
cognate_use_torch(faulty)
cognate_warnings(faulty)

# A build without CUDA gets a simulated device. Its objects define all that those in GpuKernels.cmake do, so the linker
# takes none of those from the libraries.
if(NOT TARGET torch_cuda)
  file(GLOB sources CONFIGURE_DEPENDS simulated/*.cpp)
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  add_library(simulated_gpu OBJECT ${sources})
  target_include_directories(simulated_gpu PRIVATE .)
  target_link_libraries(simulated_gpu PUBLIC cognate_distributed)
  cognate_use_torch(simulated_gpu)
  cognate_warnings(simulated_gpu)

  add_executable(cognate-simulated-gpu)
  target_link_libraries(cognate-simulated-gpu PRIVATE cognate_cli_main simulated_gpu)
  target_link_libraries(faulty PRIVATE simulated_gpu)
  target_link_libraries(tensor_tests PRIVATE simulated_gpu)
  target_sources(tensor_tests PRIVATE simulated/device_test.cpp)
  set_tests_properties(tensor_tests PROPERTIES ENVIRONMENT COGNATE_SIMULATED_CAPABILITY=90)
  foreach(capability 61 75)
    add_test(NAME tensor_tests_${capability} COMMAND tensor_tests --gtest_filter=*/CUDA:SimulatedDevice.*)
    set_tests_properties(tensor_tests_${capability} PROPERTIES ENVIRONMENT COGNATE_SIMULATED_CAPABILITY=${capability})
  endforeach()
endif()

foreach(tool dump fuzz)
  add_executable(pickle_${tool} pickle/${tool}.cpp)
  target_link_libraries(pickle_${tool} PRIVATE cognate_pickle)
  cognate_warnings(pickle_${tool})
endforeach()

add_executable(model_fuzz archives/fuzz.cpp)
target_link_libraries(model_fuzz PRIVATE cognate_archives cognate_tokenize)
cognate_warnings(model_fuzz)

add_executable(augment_fuzz augment/fuzz.cpp)
target_link_libraries(augment_fuzz PRIVATE cognate_augment)
cognate_warnings(augment_fuzz)
file(GLOB traps ${CMAKE_CURRENT_SOURCE_DIR}/augment/traps/*.txt)
add_test(NAME augment_fuzz COMMAND augment_fuzz 0 4000 ${traps})

# Its own project builds it against an installation; here it is checked like the other sources.
add_executable(embed_one install/outside/embed_one.cpp)
target_link_libraries(embed_one PRIVATE Cognate::cognate)
cognate_warnings(embed_one)
