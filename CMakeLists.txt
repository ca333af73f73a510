cmake_minimum_required(VERSION 3.20)
project(rdma-qosd VERSION 0.3.0 LANGUAGES CXX)

option(BUILD_TESTING "Build the unit tests" ON)
option(RDMA_QOS_LAB "With BUILD_TESTING, also build the tests that boot a kernel" ON)
option(RDMA_QOS_WERROR "Treat warnings as errors" OFF)
option(RDMA_QOS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(RDMA_QOS_FUZZ "Instrument for libFuzzer; needs clang" OFF)

set(RDMA_QOS_PROFILE_DIR /etc CACHE PATH "Where rdma-qos.yaml lives, whatever the prefix")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/CompilerFlags.cmake)

find_package(PkgConfig REQUIRED)
pkg_check_modules(nl REQUIRED IMPORTED_TARGET libnl-3.0 libnl-route-3.0)
pkg_check_modules(verbs REQUIRED IMPORTED_TARGET librdmacm libibverbs)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd>=249)
# yaml-cpp's own CMake target changed its name in 0.8.
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(src)
include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
