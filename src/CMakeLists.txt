# One library for each folder. USES lists the folders and libraries that it may call.
function(add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(rdma_qos_${name} STATIC ${sources})
  add_library(rdma_qos::${name} ALIAS rdma_qos_${name})
  target_include_directories(rdma_qos_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(rdma_qos_${name} PUBLIC ${arg_USES})
endfunction()

add_component(core USES fmt::fmt)
add_component(profile USES rdma_qos::core PkgConfig::yaml nlohmann_json::nlohmann_json)
