cmake_minimum_required(VERSION 3.20)
project(Outside CXX)

find_package(Cognate 0.1 REQUIRED)
foreach(program embed_one train_one use_one)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE Cognate::cognate)
endforeach()
