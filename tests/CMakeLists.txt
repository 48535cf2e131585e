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
cognate_test_program(tensor_tests TORCH LAYERS kernels models distributed tasks train)

add_executable(probe support/probe.cpp)
target_link_libraries(probe PUBLIC cognate_tasks)
cognate_use_torch(probe)
cognate_warnings(probe)

add_executable(faulty support/faults.cpp)
target_link_libraries(faulty PUBLIC cognate_cli_main)
cognate_use_torch(faulty)
cognate_warnings(faulty)

add_executable(pickle_dump pickle/dump.cpp)
target_link_libraries(pickle_dump PRIVATE cognate_pickle)
cognate_warnings(pickle_dump)
