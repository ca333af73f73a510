# The manual, and the two man pages that are made from its reference pages.
find_program(GO_MD2MAN go-md2man REQUIRED)
# This follows SOURCE_DATE_EPOCH, so packages are reproducible.
string(TIMESTAMP manual_date %Y-%m-%d UTC)

function(add_man_page name section page summary synopsis)
  set(source ${PROJECT_SOURCE_DIR}/docs/${page})
  set(output ${PROJECT_BINARY_DIR}/${name}.${section})
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E env GO_MD2MAN=${GO_MD2MAN} ${PROJECT_SOURCE_DIR}/cmake/make-man
      ${source} ${output} ${PROJECT_VERSION} ${manual_date}
      ${CMAKE_INSTALL_FULL_DOCDIR} ${summary} ${synopsis}
    DEPENDS ${source} ${PROJECT_SOURCE_DIR}/cmake/make-man
    VERBATIM)
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()

add_man_page(rdma-qosd 8 commands.md "keep the QoS settings of RoCE NICs as a profile says"
  "**rdma-qosd** [*MODE*] [*OPTION*...]")
add_man_page(rdma-qos.yaml 5 profile.md "the profile of rdma-qosd"
  "`${RDMA_QOS_PROFILE_DIR}/rdma-qos.yaml`, `${RDMA_QOS_PROFILE_DIR}/rdma-qos.d/*.yaml`")
file(WRITE ${PROJECT_BINARY_DIR}/rdma-qosd-report.8 ".so man8/rdma-qosd.8\n")
install(FILES ${PROJECT_BINARY_DIR}/rdma-qosd-report.8 DESTINATION ${CMAKE_INSTALL_MANDIR}/man8)
add_custom_target(man-pages DEPENDS rdma-qosd.8 rdma-qos.yaml.5)
# Building the program alone is then enough for an installation.
add_dependencies(rdma-qosd man-pages)

# The pages keep their places relative to each other, so that their links work.
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs config/examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
