// The life of each package, in a guest that has never seen the product.
#include <cstdlib>
#include <stdexcept>

#include "support/example_host.hpp"

namespace lab {
namespace {

const std::string kPackagedDropIn = "/etc/rdma-qos.d/team.yaml";

std::string package_file(const std::string& format) {
  const char* packages = std::getenv("RDMA_QOS_PACKAGE_DIR");
  if (packages == nullptr) {
    throw std::runtime_error("RDMA_QOS_PACKAGE_DIR is not set");
  }
  const std::string directory = packages + ("/" + format) + "/";
  for (const std::string& name : list_directory(directory)) {
    if (name.ends_with(format) && !name.ends_with(".src.rpm") &&
        name.find("-dbgsym") == std::string::npos && name.find("-debug") == std::string::npos) {
      // Commands are split at spaces, which the directory's name may have.
      std::string copy = "/run/" + name;
      write_file(copy, read_file(directory + name));
      return copy;
    }
  }
  throw std::runtime_error("no package in " + directory);
}

void expect_main_job(const ExampleHost& host) {
  write_profile(kExampleProfile);
  ASSERT_TRUE(exits(unit::systemctl("enable --now"), 0));
  ASSERT_TRUE(eventually([&] { return host.is_configured(); }));
  host.eth1.control("reload lose");
  ASSERT_TRUE(host.eth1.reaches(kInboxGpuValues));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(exits(qosd("--query"), 0));
  EXPECT_EQ(host.spare.writes(), 0);
}

struct PackageCommands {
  std::string install;
  std::string upgrade;
  std::string remove;
};

void expect_whole_life(const PackageCommands& commands) {
  // The guest starts as a copy of a host on which the product may be installed.
  must("dpkg --purge rdma-qosd");
  const ExampleHost host;

  ASSERT_TRUE(exits(run(commands.install), 0));
  EXPECT_TRUE(exits(qosd("--check"), 0));
  EXPECT_TRUE(exists("/usr/share/bash-completion/completions/rdma-qosd"));
  EXPECT_TRUE(exists("/usr/share/rdma-qosd/ansible/roles/rdma_qosd/tasks/main.yml"));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(unit::active_state(), "inactive");
  EXPECT_EQ(total_writes(), 0);

  ASSERT_NO_FATAL_FAILURE(expect_main_job(host));

  const pid_t old_daemon = unit::main_pid();
  const long writes = total_writes();
  write_file(kPackagedDropIn, "# the operator's\n");
  ASSERT_TRUE(exits(run(commands.upgrade), 0));
  ASSERT_TRUE(goes_quiet());
  EXPECT_EQ(unit::active_state(), "active");
  EXPECT_NE(unit::main_pid(), old_daemon);
  EXPECT_EQ(read_file(kProfilePath), kExampleProfile);
  EXPECT_EQ(total_writes(), writes);

  ASSERT_TRUE(exits(run(commands.remove), 0));
  EXPECT_EQ(unit::active_state(), "inactive");
  for (const char* path : {"/usr/sbin/rdma-qosd", "/etc/rdma-qos.yaml", "/usr/share/rdma-qosd",
                           "/lib/systemd/system/rdma-qosd.service"}) {
    EXPECT_FALSE(exists(path)) << path;
  }
  for (const std::string& link : list_directory("/etc/systemd/system/multi-user.target.wants")) {
    EXPECT_FALSE(link.starts_with("rdma-qosd")) << link;
  }
  EXPECT_TRUE(exists(kPackagedDropIn));
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{});
  EXPECT_EQ(total_writes(), writes);
}

using Deb = LabTest;
using Rpm = LabTest;
using Installed = LabTest;

TEST_F(Deb, InstallsRunsUpgradesAndPurges) {
  // dpkg takes the upgrade path through the maintainer scripts also for an equal version.
  const std::string install = "dpkg --install " + package_file("deb");
  expect_whole_life({.install = install, .upgrade = install, .remove = "dpkg --purge rdma-qosd"});
  EXPECT_FALSE(exists("/run/rdma-qosd"));
}

TEST_F(Rpm, InstallsRunsUpgradesAndErases) {
  // dpkg installed the guest's libraries, so rpm does not know of them.
  const std::string rpm = "rpm --dbpath /run/rpmdb --nodeps ";
  const std::string file = package_file("rpm");
  expect_whole_life({.install = rpm + "--force-debian --install " + file,
                     .upgrade = rpm + "--force-debian --reinstall " + file,
                     .remove = rpm + "--force-debian --erase rdma-qosd"});
  EXPECT_EQ(read_file(kProfilePath + ".rpmsave"), kExampleProfile);
}

// tests/packaging/install-from-clone runs this after scripts/install.
TEST_F(Installed, DoesItsMainJob) {
  EXPECT_TRUE(contains(must("dpkg-query --search /usr/sbin/rdma-qosd"), "rdma-qosd:"));
  expect_main_job(ExampleHost());
}

}  // namespace
}  // namespace lab
