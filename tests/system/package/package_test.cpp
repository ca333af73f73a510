// The life of each package, in a guest that has never seen the product.
#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "support/applying.hpp"

namespace lab {
namespace {

const std::string kPackagedDropIn = "/etc/rdma-qos.d/team.yaml";

std::string package_file(const std::string& format, const std::string& folder = "") {
  const char* packages = std::getenv("RDMA_QOS_PACKAGE_DIR");
  if (packages == nullptr) {
    throw std::runtime_error("RDMA_QOS_PACKAGE_DIR is not set");
  }
  const std::string directory = packages + ("/" + folder) + "/" + format + "/";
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
  const Outcome job =
      run("env PATH=/usr/local/bin:/usr/bin:/bin rdma-qosd --env gpu", {.as_nobody = true});
  EXPECT_TRUE(exits(job, 0));
  EXPECT_TRUE(contains(job.out, "NCCL_IB_TC="));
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
                           "/usr/bin/rdma-qosd", "/lib/systemd/system/rdma-qosd.service"}) {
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
class Upgrade : public LabTest,
                public testing::WithParamInterface<std::pair<std::string, std::string>> {};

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
  expect_whole_life({.install = rpm + "--install " + file,
                     .upgrade = rpm + "--reinstall " + file,
                     .remove = rpm + "--erase rdma-qosd"});
  EXPECT_EQ(read_file(kProfilePath + ".rpmsave"), kExampleProfile);
}

std::string pfc_status_of(const std::string& nic) {
  return Report(qosd("--query --json").out).setting(nic, "pfc", "status");
}

std::vector<long> times_pfc_was_repaired(const Nic& port) {
  std::vector<long> seconds;
  for (const Change& change : port.history()) {
    if (change.key == "pfc" && change.value != 0) {
      seconds.push_back(change.time_ns / 1'000'000'000);
    }
  }
  return seconds;
}

long total_bounces() {
  long bounces = 0;
  for (const Nic& nic : plugged_nics()) {
    bounces += nic.bounces();
  }
  return bounces;
}

void start_job_that_requires_the_wait_unit() {
  must(
      "systemd-run --collect --unit=job --property=Requires=rdma-qosd-wait.service "
      "--property=After=rdma-qosd-wait.service sleep infinity");
}

// Until the daemon's next try is two minutes away, which leaves time for dpkg.
void take_pfc_away_again_and_again(const Nic& port) {
  for (int round = 0; round < 4; ++round) {
    ASSERT_TRUE(eventually([&] { return port.has("pfc=0x08"); }, 90s));
    ASSERT_TRUE(goes_quiet());
    run("dcb pfc set dev " + port.text("netdev") + " prio-pfc all:off");
  }
  ASSERT_TRUE(goes_quiet());
}

TEST_P(Upgrade, InTheMiddleOfAFight) {
  must("dpkg --purge rdma-qosd");
  const auto& [release, driver] = GetParam();
  const Nic contested = plug("mlx5 netdev=eth1 " + driver);
  plug_vf(contested, "netdev=vf0 " + driver);
  const std::vector<Nic> ports{contested, plug("mlx5 netdev=eth2 cnp_dscp=10 " + driver),
                               plug("bnxt netdev=eth3 " + driver),
                               plug("ice netdev=eth4 " + driver), plug("generic netdev=eth5")};
  std::vector<std::string> at_first;
  std::ranges::transform(ports, std::back_inserter(at_first), settings_of);

  must("dpkg --install " + package_file("deb", release));
  ASSERT_EQ(qosd("--version").out, "rdma-qosd " + release + "\n");
  write_profile("groups: {roce: {nics: all, rdma: {priority: 3, dscp: 26}}}");
  must("systemctl enable --now rdma-qosd rdma-qosd-wait");
  start_job_that_requires_the_wait_unit();
  ASSERT_NO_FATAL_FAILURE(take_pfc_away_again_and_again(contested));
  ASSERT_EQ(pfc_status_of("eth1"), "contested");

  const std::string show_units = "systemctl show -p InvocationID,ActiveState job rdma-qosd-wait";
  const std::string units = must(show_units);
  const pid_t old_daemon = unit::main_pid();
  const long writes = total_writes();
  const long bounces = total_bounces();
  must("dpkg --force-confold --install " + package_file("deb"));
  ASSERT_TRUE(goes_quiet(3s));
  EXPECT_NE(qosd("--version").out, "rdma-qosd " + release + "\n");
  EXPECT_NE(unit::main_pid(), old_daemon);
  EXPECT_EQ(unit::active_state(), "active");
  EXPECT_EQ(total_writes(), writes);
  EXPECT_EQ(total_bounces(), bounces);
  EXPECT_EQ(must(show_units), units);
  EXPECT_FALSE(contains(units, "inactive"));
  EXPECT_EQ(pfc_status_of("eth1"), "contested");

  ASSERT_TRUE(eventually([&] { return contested.has("pfc=0x08"); }, 150s));
  const std::vector<long> repairs = times_pfc_was_repaired(contested);
  EXPECT_GE(repairs.back() - repairs.at(repairs.size() - 2), 119);
  ASSERT_TRUE(goes_quiet());
  // On older kernels the inbox irdma picks a priority of its own, which 0.1.0 took for right.
  EXPECT_TRUE(exits(qosd(driver == "vendor=1" ? "--query" : "--query eth1 eth2 eth3 eth5"), 0));

  must("systemctl stop job rdma-qosd-wait rdma-qosd");
  EXPECT_TRUE(exits(qosd("--restore"), 0));
  for (std::size_t index = 0; index < ports.size(); ++index) {
    EXPECT_EQ(settings_of(ports[index]), at_first[index]) << ports[index].text("netdev");
  }
}

INSTANTIATE_TEST_SUITE_P(Drivers, Upgrade,
                         testing::Values(std::pair("0.1.0", "vendor=0"),
                                         std::pair("0.2.0", "vendor=1")));

// Releases that had a default class, on a profile that relies on it.
class WithoutAClass : public LabTest {
 protected:
  static void run_release(const std::string& version) {
    must("dpkg --purge rdma-qosd");
    must("dpkg --install " + package_file("deb", version));
    write_profile("groups: {gpu: {nics: eth1}}");
    must("systemctl enable --now rdma-qosd");
    ASSERT_TRUE(eventually([] { return qosd("--query").status == 0; }));
    ASSERT_TRUE(goes_quiet());
  }

  static void expect_upgrade_to_keep(const Nic& port) {
    const long writes = port.writes();
    must("dpkg --force-confold --install " + package_file("deb"));
    ASSERT_TRUE(goes_quiet(3s));
    EXPECT_TRUE(exits(qosd("--check"), 78));
    EXPECT_EQ(unit::active_state(), "active");
    EXPECT_EQ(port.writes(), writes);
    const Outcome health = qosd("--health");
    EXPECT_TRUE(exits(health, 0));
    EXPECT_TRUE(contains(health.out, "WARN"));
    EXPECT_TRUE(contains(health.out, "rejected"));

    port.control("reload lose");
    EXPECT_TRUE(port.reaches(kGpuValues));
    ASSERT_TRUE(goes_quiet());

    const long repaired = port.writes();
    must("cp " + kLastGoodProfile + " " + kProfilePath);
    EXPECT_TRUE(exits(unit::systemctl("reload"), 0));
    EXPECT_TRUE(exits(qosd("--query"), 0));
    EXPECT_TRUE(eventually([] { return !contains(qosd("--health").out, "rejected"); }));
    EXPECT_EQ(port.writes(), repaired);
  }
};

TEST_F(WithoutAClass, TheSecondReleasesCopyKeepsTheHostLossless) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  ASSERT_NO_FATAL_FAILURE(run_release("0.2.0"));
  ASSERT_FALSE(contains(read_file(kLastGoodProfile), "rdma:"));
  // An edit that is not in force must not get into the copy.
  write_profile("groups: {gpu: {nics: eth1, pfc: [3, 5]}}");
  expect_upgrade_to_keep(port);
}

TEST_F(WithoutAClass, TheSecondReleasesStaleCopyIsNotUsed) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  ASSERT_NO_FATAL_FAILURE(run_release("0.2.0"));
  write_file(kLastGoodProfile, "groups: {gpu: {nics: eth1, rdma: {priority: 3}}}");
  expect_upgrade_to_keep(port);
}

TEST_F(WithoutAClass, TheFirstReleaseGetsACopy) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  ASSERT_NO_FATAL_FAILURE(run_release("0.1.0"));
  ASSERT_FALSE(exists(kLastGoodProfile));
  expect_upgrade_to_keep(port);
}

// tests/packaging/install-from-clone runs this after scripts/install.
TEST_F(Installed, DoesItsMainJob) {
  EXPECT_TRUE(contains(must("dpkg-query --search /usr/sbin/rdma-qosd"), "rdma-qosd:"));
  expect_main_job(ExampleHost());
}

}  // namespace
}  // namespace lab
