# Each package is installed in a guest of its own.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(work ${CMAKE_CURRENT_BINARY_DIR})

function(add_package_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ON_DEMAND" "NEEDS;MAKES" "COMMAND")
  if(arg_ON_DEMAND)
    add_test(NAME lab.package.${name} CONFIGURATIONS OnDemand COMMAND ${arg_COMMAND})
    set_tests_properties(lab.package.${name} PROPERTIES LABELS on-demand TIMEOUT 3600)
  else()
    add_test(NAME lab.package.${name} COMMAND ${arg_COMMAND})
    set_tests_properties(lab.package.${name} PROPERTIES LABELS lab TIMEOUT 1800)
  endif()
  set_tests_properties(lab.package.${name} PROPERTIES
    FIXTURES_REQUIRED "${arg_NEEDS}" FIXTURES_SETUP "${arg_MAKES}"
    ENVIRONMENT RDMA_QOS_PACKAGE_DIR=${work})
endfunction()

add_test(NAME copy-source COMMAND ${here}/check-copy-source ${PROJECT_SOURCE_DIR}/packaging/copy-source)
add_package_test(clone MAKES clone COMMAND ${here}/clone ${work}/clone)

set(build_afresh sh -c [[rm -rf "$1" && exec "$0" "$@"]])
set(in_guest ${PROJECT_BINARY_DIR}/lab-run $<TARGET_FILE:package_tests>)

# Compiling once more would take minutes, so both packages get this build's code unless that is asked for.
add_package_test(deb.build NEEDS clone MAKES deb
  COMMAND ${build_afresh} ${here}/pack-deb ${work}/deb ${work}/clone ${PROJECT_BINARY_DIR})
add_package_test(deb.lintian NEEDS deb
  COMMAND sh -c [[lintian --allow-root --fail-on error,warning "$0"/rdma-qosd_*.deb]] ${work}/deb)
add_package_test(deb NEEDS deb COMMAND ${in_guest} --gtest_filter=Deb.*)

add_package_test(rpm.pack MAKES rpm COMMAND ${build_afresh} ${here}/pack-rpm ${work}/rpm ${PROJECT_BINARY_DIR})
add_package_test(rpm.contents NEEDS rpm COMMAND ${here}/check-rpm ${work}/rpm ${PROJECT_VERSION})
add_package_test(rpm NEEDS rpm COMMAND ${in_guest} --gtest_filter=Rpm.*)

add_package_test(deb-from-source.build ON_DEMAND NEEDS clone MAKES source-deb
  COMMAND ${build_afresh} ${work}/clone/packaging/build-deb ${work}/from-source/deb)
add_package_test(deb-from-source ON_DEMAND NEEDS source-deb
  COMMAND env RDMA_QOS_PACKAGE_DIR=${work}/from-source ${in_guest} --gtest_filter=Deb.*)
add_package_test(rpm-from-source.build ON_DEMAND NEEDS clone MAKES source-rpm
  COMMAND ${build_afresh} ${work}/clone/packaging/build-rpm ${work}/from-source/rpm --define "optflags -O0"
    --define "debug_package %{nil}")
add_package_test(rpm-from-source ON_DEMAND NEEDS source-rpm
  COMMAND env RDMA_QOS_PACKAGE_DIR=${work}/from-source ${in_guest} --gtest_filter=Rpm.*)
add_package_test(install-from-clone ON_DEMAND NEEDS deb
  COMMAND ${here}/install-from-clone ${PROJECT_BINARY_DIR} ${work}/clone ${work}/deb)
add_package_test(upgrade.build ON_DEMAND MAKES first-deb
  COMMAND ${here}/build-release ${work}/0.1.0/deb 78a3a3f)
add_package_test(upgrade.build-0.2.0 ON_DEMAND MAKES second-deb
  COMMAND ${here}/build-release ${work}/0.2.0/deb 5e2ceb1)
add_package_test(upgrade ON_DEMAND NEEDS "deb;first-deb;second-deb"
  COMMAND ${in_guest} --gtest_filter=*/Upgrade.*)
add_package_test(upgrade-without-class ON_DEMAND NEEDS "deb;first-deb;second-deb"
  COMMAND ${in_guest} --gtest_filter=WithoutAClass.*)
