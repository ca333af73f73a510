set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(image ${CMAKE_CURRENT_BINARY_DIR}/image.tar)
set(with_kubernetes ${here}/with-kubernetes ${CMAKE_CURRENT_BINARY_DIR}/kubernetes)

function(add_deploy_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDS;MAKES" "COMMAND")
  add_test(NAME deploy.${name} CONFIGURATIONS OnDemand COMMAND ${arg_COMMAND})
  # Each may install packages, which two cannot do at once.
  set_tests_properties(deploy.${name} PROPERTIES LABELS on-demand TIMEOUT 3600 RESOURCE_LOCK deploy
    FIXTURES_REQUIRED "${arg_NEEDS}" FIXTURES_SETUP "${arg_MAKES}")
endfunction()

add_test(NAME deploy.generated COMMAND ${here}/check-generated ${PROJECT_VERSION})
add_deploy_test(cluster COMMAND ${with_kubernetes} ${here}/check-cluster)
if(RDMA_QOS_LAB)
  add_deploy_test(dashboard COMMAND ${here}/check-dashboard ${PROJECT_BINARY_DIR})
  add_deploy_test(image.build MAKES image COMMAND ${here}/build-image ${PROJECT_SOURCE_DIR} ${image})
  add_deploy_test(image NEEDS image COMMAND ${with_kubernetes} ${here}/check-image ${PROJECT_BINARY_DIR} ${image})
endif()
