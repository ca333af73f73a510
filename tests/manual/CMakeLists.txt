set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME manual.length COMMAND ${here}/check-length)
add_test(NAME manual.man COMMAND ${here}/check-man ${PROJECT_BINARY_DIR})
add_test(NAME manual.links.tree COMMAND ${here}/check-links tree ${PROJECT_SOURCE_DIR})
add_test(NAME manual.links.installed COMMAND ${here}/check-links installed ${PROJECT_BINARY_DIR})

if(RDMA_QOS_LAB)
  add_test(NAME lab.manual.commands COMMAND ${here}/run-commands ${PROJECT_BINARY_DIR})
  add_test(NAME lab.manual.links.deb COMMAND ${here}/check-links deb ${PROJECT_BINARY_DIR}/tests/packaging/deb)
  set_tests_properties(lab.manual.commands lab.manual.links.deb PROPERTIES LABELS lab TIMEOUT 1800)
  set_tests_properties(lab.manual.links.deb PROPERTIES FIXTURES_REQUIRED deb)
endif()
