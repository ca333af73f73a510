#include "support/examined_host.hpp"

#include <sys/mount.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

namespace lab {

std::vector<std::string> Examined::lines() const {
  const nlohmann::json document = nlohmann::json::parse(outcome.out);
  std::vector<std::string> lines;
  for (const nlohmann::json& finding : document.at("findings")) {
    const auto text = [&](const char* field) {
      return finding.at(field).is_null() ? "host" : finding.at(field).get<std::string>();
    };
    EXPECT_FALSE(text("seen").empty() || text("why").empty() || text("fix").empty()) << finding;
    lines.push_back(text("level") + " " + text("check") + " " + text("subject") + ": " +
                    text("seen") + " | " + text("why") + " | " + text("fix"));
  }
  return lines;
}

testing::AssertionResult Examined::finds(const std::string& start, const std::string& part) const {
  return testing::AssertionResult(std::ranges::any_of(lines(),
                                                      [&](const std::string& line) {
                                                        return line.starts_with(start) &&
                                                               line.find(part) != std::string::npos;
                                                      }))
         << testing::PrintToString(lines());
}

testing::AssertionResult Examined::passes(const std::string& check) const {
  for (const std::string& line : lines()) {
    if (split(line, ' ').at(1) == check) {
      return testing::AssertionFailure() << line;
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Examined::is_healthy() const {
  const bool lacks_daemon = finds("warning daemon host: the daemon is not running");
  const auto warnings = std::ranges::count_if(
      lines(), [](const std::string& line) { return line.starts_with("warning"); });
  return testing::AssertionResult(outcome.status == 0 && warnings == (lacks_daemon ? 1 : 0) &&
                                  Report(outcome.out).top("healthy") ==
                                      (lacks_daemon ? "false" : "true"))
         << outcome.text();
}

std::string Examined::device(const std::string& name, const std::string& field) const {
  const nlohmann::json document = nlohmann::json::parse(outcome.out);
  for (const nlohmann::json& device : document.at("devices")) {
    if (device.at("name") == name) {
      return Report(device.dump()).top(field);
    }
  }
  return "(absent)";
}

void ExaminedHost::SetUp() {
  LabTest::SetUp();
  eth1_ = plug_wrong_port("eth1", "mlx5_0");
  eth2_ = plug_wrong_port("eth2", "mlx5_1");
  must("ip address add 10.1.0.1/24 dev eth1");
  must("ip address add 10.2.0.1/24 dev eth2");
  configure("mtu: 9000");
  for (const Nic& port : {eth1_, eth2_}) {
    ASSERT_TRUE(port.reaches("carrier=1"));
    wait_for_link_local(port.text("netdev"));
  }
}

void ExaminedHost::TearDown() {
  for (const auto& [path, value] : sysctls_) {
    write_file(path, value);
  }
  for (const std::string& path : covered_) {
    checked(umount(path.c_str()), "unmounting " + path);
  }
  remove_tree("/etc/nccl.conf");
  remove_tree("/usr/lpp");
  LabTest::TearDown();
}

void ExaminedHost::configure(const std::string& keys, const std::string& nics) {
  write_profile("groups: {gpu: {<<: {rdma: {priority: 5}}, nics: [" + nics + "]" +
                (keys.empty() ? "" : ", " + keys) + "}}");
  must("/usr/sbin/rdma-qosd --once");
}

void ExaminedHost::wait_for_link_local(const std::string& interface) {
  ASSERT_TRUE(eventually(
      [&] { return contains(read_file("/proc/net/if_inet6"), " " + interface + "\n"); }));
}

void ExaminedHost::set_sysctl(const std::string& path, const std::string& value) {
  sysctls_.emplace(sysctls_.begin(), "/proc/sys/" + path, read_file("/proc/sys/" + path));
  write_file("/proc/sys/" + path, value);
}

void ExaminedHost::install_storage_scale() {
  must("mkdir -p /usr/lpp/mmfs");
}

void ExaminedHost::cover_with_empty_directory(const std::string& path) {
  checked(mount("cover", path.c_str(), "tmpfs", 0, nullptr), "covering " + path);
  covered_.push_back(path);
}

std::string ExaminedHost::add_pci_device(const std::string& vendor, const std::string& device,
                                         const std::string& device_class) {
  const std::string devices = "/sys/bus/pci/devices/";
  std::string added = devices + "0000:af:00.0";
  std::map<std::string, std::map<std::string, std::string>> ids{
      {added, {{"/vendor", vendor}, {"/device", device}, {"/class", device_class}}}};
  for (const Nic& nic : plugged_nics()) {
    const std::string directory = devices + nic.address();
    for (const char* file : {"/vendor", "/device", "/class"}) {
      ids[directory][file] = read_file(directory + file);
    }
  }
  cover_with_empty_directory(devices);
  for (const auto& [directory, files] : ids) {
    checked(mkdir(directory.c_str(), 0755), "mkdir " + directory);
    for (const auto& [file, text] : files) {
      write_file(directory + file, text);
    }
  }
  return added;
}

}  // namespace lab
