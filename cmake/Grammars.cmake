# Compiles the tree-sitter grammars from their makers' npm packages, listed in grammars/package.json.
set(COGNATE_GRAMMARS "" CACHE PATH "A node_modules folder that holds the grammars; if empty, npm fetches them")

set(grammars ${COGNATE_GRAMMARS})
if(NOT grammars)
  set(folder ${PROJECT_BINARY_DIR}/grammars)
  set(grammars ${folder}/node_modules)
  foreach(name package.json package-lock.json)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/grammars/${name} ${folder}/${name} COPYONLY)
  endforeach()
  if(${folder}/package-lock.json IS_NEWER_THAN ${grammars}/.package-lock.json)
    find_program(NPM npm REQUIRED)
    execute_process(COMMAND ${NPM} ci --ignore-scripts --legacy-peer-deps --prefer-offline --no-audit --no-fund
                    WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()

add_library(cognate_grammars STATIC)
target_compile_options(cognate_grammars PRIVATE -w $<$<CONFIG:Release>:-O1>) # they are tables and switches
foreach(package javascript typescript/typescript typescript/tsx python java go c cpp rust c-sharp ruby php/php)
  set(folder ${grammars}/tree-sitter-${package}/src)
  file(GLOB sources ${folder}/*.c)
  if(NOT sources)
    message(FATAL_ERROR "${grammars} does not hold tree-sitter-${package}; see cmake/grammars/package.json")
  endif()
  target_sources(cognate_grammars PRIVATE ${sources})
  # Each grammar brings the version of the parser's headers that it was generated for.
  set_source_files_properties(${sources} PROPERTIES INCLUDE_DIRECTORIES ${folder})
endforeach()
