// The life of the Debian package, in a guest that has never seen the product.
#include <cstdlib>
#include <stdexcept>

#include "support/example_host.hpp"

namespace lab {
namespace {

using Package = LabTest;

std::string package_file() {
  const char* directory = std::getenv("RDMA_QOS_PACKAGE_DIR");
  if (directory == nullptr) {
    throw std::runtime_error("RDMA_QOS_PACKAGE_DIR is not set");
  }
  for (const std::string& name : list_directory(directory)) {
    if (name.starts_with("rdma-qosd_") && name.ends_with(".deb")) {
      // Commands are split at spaces, which the directory's name may have.
      std::string copy = "/run/" + name;
      write_file(copy, read_file(directory + ("/" + name)));
      return copy;
    }
  }
  throw std::runtime_error(std::string("no package in ") + directory);
}

TEST_F(Package, InstallsRunsUpgradesAndPurges) {
  // The guest starts as a copy of a host on which the product may be installed.
  must("dpkg --purge rdma-qosd");
  const ExampleHost host;
  const std::string install = "dpkg --install " + package_file();

  ASSERT_TRUE(exits(run(install), 0));
  EXPECT_TRUE(exits(qosd("--check"), 0));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(total_writes(), 0) << "the installed profile must change nothing";

  write_profile(kExampleProfile);
  ASSERT_TRUE(exits(unit::systemctl("enable --now"), 0));
  ASSERT_TRUE(eventually([&] { return host.is_configured(); }));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(exits(qosd("--query"), 0));

  // dpkg takes the upgrade path through the maintainer scripts also for an equal version.
  const pid_t old_daemon = unit::main_pid();
  const long writes = total_writes();
  ASSERT_TRUE(exits(run(install), 0));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(unit::active_state(), "active");
  EXPECT_NE(unit::main_pid(), old_daemon);
  EXPECT_EQ(read_file(kProfilePath), kExampleProfile);
  EXPECT_EQ(total_writes(), writes);

  ASSERT_TRUE(exits(run("dpkg --purge rdma-qosd"), 0));
  EXPECT_EQ(unit::active_state(), "inactive");
  for (const char* path : {"/usr/sbin/rdma-qosd", "/etc/rdma-qos.yaml", "/run/rdma-qosd",
                           "/lib/systemd/system/rdma-qosd.service",
                           "/etc/systemd/system/multi-user.target.wants/rdma-qosd.service"}) {
    EXPECT_FALSE(exists(path)) << path;
  }
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});
  EXPECT_EQ(total_writes(), writes);
}

}  // namespace
}  // namespace lab
