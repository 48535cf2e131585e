# The shared library with the public API, the Python package, and what `cmake --install` writes.
include(CMakePackageConfigHelpers)
if(NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
include(GNUInstallDirs)
set(COGNATE_PYTHON_DIR "" CACHE STRING "Where the Python package's files go, from the prefix; if empty, nowhere")

add_library(cognate_shared SHARED ${PROJECT_BINARY_DIR}/torch_header.cpp)
add_library(Cognate::cognate ALIAS cognate_shared)
target_link_libraries(cognate_shared PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,cognate_api>)
target_include_directories(cognate_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(cognate_shared INTERFACE cxx_std_17)
target_link_options(cognate_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map LINKER:--no-undefined)
set_target_properties(cognate_shared PROPERTIES OUTPUT_NAME cognate EXPORT_NAME cognate)

# Installed files find their libraries where they were linked, with no environment activated.
set_property(TARGET cognate cognate_shared APPEND PROPERTY INSTALL_RPATH ${torch_folder} ${CMAKE_BUILD_RPATH})
# Built files get the same path. CMake would otherwise pad theirs with an empty entry, which means the working folder.
set_target_properties(cognate cognate_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
# A linker with a sysroot, as conda's has, does not follow that path.
target_link_options(cognate_shared INTERFACE LINKER:-rpath-link,${torch_folder})

if(SKBUILD) # a wheel's prefix is the package's own folder
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
  set(CMAKE_INSTALL_DATADIR ${SKBUILD_DATA_DIR}/share)
  set(COGNATE_PYTHON_DIR .)
endif()
install(TARGETS cognate)
install(TARGETS cognate_shared EXPORT CognateTargets)
if(TARGET cognate_tables) # it is looked for from the program's folder, and from the library's
  add_dependencies(cognate_data cognate_tables)
  install(TARGETS cognate_tables DESTINATION lib/cognate)
  if(SKBUILD)
    install(TARGETS cognate_tables DESTINATION ${SKBUILD_DATA_DIR}/lib/cognate)
  endif()
endif()
install(DIRECTORY include/cognate TYPE INCLUDE)
install(DIRECTORY configs data DESTINATION ${CMAKE_INSTALL_DATADIR}/cognate)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Cognate)
configure_file(${CMAKE_CURRENT_LIST_DIR}/CognateConfig.cmake.in CognateConfig.cmake @ONLY)
write_basic_package_version_file(CognateConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT CognateTargets NAMESPACE Cognate:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/CognateConfig.cmake ${PROJECT_BINARY_DIR}/CognateConfigVersion.cmake
        DESTINATION ${package_folder})

if(COGNATE_PYTHON_DIR)
  cmake_path(ABSOLUTE_PATH COGNATE_PYTHON_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE python_folder)
  file(RELATIVE_PATH program ${python_folder} ${CMAKE_INSTALL_FULL_BINDIR}/cognate)
  if(SKBUILD) # only pip knows where scripts go, so the package has a copy of its own
    install(TARGETS cognate DESTINATION bin)
    set(program bin/cognate)
  endif()
  file(CONFIGURE OUTPUT _build.py CONTENT
       "VERSION = \"${PROJECT_VERSION}\"\nPROGRAM = \"${program}\"\nLIBTORCH = \"${libtorch}\"\nTORCH_VERSION = \"\"\n")
  install(FILES ${PROJECT_BINARY_DIR}/_build.py DESTINATION ${COGNATE_PYTHON_DIR})
  install(DIRECTORY src/python/cognate/ DESTINATION ${COGNATE_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
endif()
