# tests/check-structure says which folder may use which.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
find_package(Threads REQUIRED)
add_library(rdma_qos STATIC ${sources})
target_include_directories(rdma_qos PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(rdma_qos PUBLIC PkgConfig::nl PkgConfig::verbs PkgConfig::systemd PkgConfig::yaml
  Threads::Threads fmt::fmt spdlog::spdlog CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(rdma_qos PUBLIC RDMA_QOS_VERSION="${PROJECT_VERSION}"
  RDMA_QOS_DEFAULT_PROFILE="${RDMA_QOS_PROFILE_DIR}/rdma-qos.yaml")

add_executable(rdma-qosd main.cpp)
target_link_libraries(rdma-qosd PRIVATE rdma_qos)
set_target_properties(rdma-qosd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
