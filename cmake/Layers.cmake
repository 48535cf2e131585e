function(cognate_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${COGNATE_WERROR}>:-Werror>)
endfunction()

# Optimising takes over half of the time to compile, and gains nothing in code that only directs the work. The levels are
# GCC's; a precompiled header needs the two target flags that -O3 had turned on.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-munroll-only-small-loops COGNATE_CAN_MIX_LEVELS)
function(cognate_optimise target level)
  if(COGNATE_CAN_MIX_LEVELS)
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-${level};-munroll-only-small-loops;-mvzeroupper>")
  endif()
endfunction()

# LibTorch, and the one precompiled header that every target using it shares.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/torch_header.cpp CONTENT "")
add_library(cognate_torch STATIC ${PROJECT_BINARY_DIR}/torch_header.cpp)
target_link_libraries(cognate_torch PUBLIC torch OpenMP::OpenMP_CXX spdlog::spdlog nlohmann_json::nlohmann_json)
target_precompile_headers(cognate_torch PRIVATE <ATen/ATen.h> <torch/csrc/autograd/custom_function.h>
                          <ATen/Parallel.h> <nlohmann/json.hpp> <spdlog/spdlog.h> <spdlog/fmt/ranges.h> <filesystem>)
target_compile_options(cognate_torch PUBLIC $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>) # for ccache
if(TARGET torch_cuda)
  target_compile_definitions(cognate_torch PUBLIC COGNATE_CUDA)
  target_link_libraries(cognate_torch PUBLIC c10_cuda) # TORCH_LIBRARIES would put the driver's stub on the RPATH
endif()
cognate_warnings(cognate_torch)

function(cognate_use_torch target)
  target_link_libraries(${target} PUBLIC cognate_torch)
  target_precompile_headers(${target} REUSE_FROM cognate_torch)
  # Even precompiled, the headers cost seconds in every file, so a target's files compile as one.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # A program would get -fPIE, with which the header cannot be used.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)
endfunction()

# Makes the library cognate_<name> from src/<name>. With PROGRAM, its main.cpp becomes that executable.
# With UNITY, its many small files compile as one. LEVEL lowers the optimisation of a release build.
function(cognate_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "TORCH;UNITY" "PROGRAM;LEVEL" LINKS)
  set(target cognate_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PUBLIC ${layer_LINKS})
  cognate_warnings(${target})
  if(layer_LEVEL)
    cognate_optimise(${target} ${layer_LEVEL})
  endif()
  if(layer_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(layer_TORCH)
    cognate_use_torch(${target})
    # Highway compiles each of these several times over, and they use no LibTorch.
    list(FILTER sources INCLUDE REGEX "_loops\\.cpp$")
    set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  endif()
  if(layer_PROGRAM)
    add_library(${target}_main OBJECT src/${name}/main.cpp) # the tests link it too
    target_link_libraries(${target}_main PUBLIC ${target})
    cognate_warnings(${target}_main)
    cognate_optimise(${target}_main Og)
    add_executable(${layer_PROGRAM})
    target_link_libraries(${layer_PROGRAM} PRIVATE ${target}_main)
  endif()
endfunction()

# Makes lib/cognate/<name>.so from src/<name>, if Arrow was found. Programs load it when they need it.
function(cognate_plugin name)
  if(NOT ArrowLibraries_FOUND)
    return()
  endif()
  set(target cognate_${name})
  add_library(${target} MODULE src/${name}/plugin.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${ArrowLibraries_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE ${ArrowLibraries_arrow} ${ArrowLibraries_parquet} nlohmann_json::nlohmann_json)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cognate INSTALL_RPATH "${CMAKE_BUILD_RPATH}"
                        INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  cognate_warnings(${target})
  cognate_optimise(${target} O1)
endfunction()

# Lets the target's sources include the text of a file as a string literal, under its name with .inc added.
function(cognate_embed_text target file)
  file(READ ${PROJECT_SOURCE_DIR}/${file} text)
  cmake_path(GET file FILENAME name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${name}.inc CONTENT "R\"text(@text@)text\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()
