#include "support/pod.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include "support/files.hpp"
#include "support/wait.hpp"

namespace lab {
namespace {

namespace fs = std::filesystem;

const std::string kManifests = "/usr/share/rdma-qosd/kubernetes/";
const std::string kPodPidFile = "/run/pod.pid";

// The mount points of volumes are made before anything becomes read-only.
constexpr const char* kMountImage = R"(set -eu
read -r pid _ </proc/self/stat
root=/run/pod-root
mkdir -p $root
mount --bind / $root
mount -t tmpfs tmpfs $root/run
mount -t tmpfs tmpfs $root/dev
mknod -m 666 $root/dev/null c 1 3
mount -t proc proc $root/proc
mount --bind -o ro $root/proc/sys $root/proc/sys
mount -t sysfs sysfs $root/sys
)";

std::string version_name(int version) {
  return "..2000_01_01_00_00_00." + std::to_string(version);
}

YAML::Node pod_spec() {
  return YAML::LoadFile(kManifests + "daemonset.yaml")["spec"]["template"]["spec"];
}

std::string as_command(const YAML::Node& words) {
  std::ostringstream command;
  for (const YAML::Node& word : words) {
    command << " '" << word.Scalar() << '\'';
  }
  return command.str();
}

std::string confinement() {
  std::ostringstream capabilities;
  const YAML::Node context = pod_spec()["containers"][0]["securityContext"];
  for (const YAML::Node& name : context["capabilities"]["add"]) {
    capabilities << ",+" << name.Scalar();
  }
  std::string names = capabilities.str();
  std::transform(names.begin(), names.end(), names.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
  return " setpriv --no-new-privs --inh-caps=-all --bounding-set=-all" + names + " env -i ";
}

std::string entering(pid_t pid) {
  return "nsenter --pid --mount --net --root --wd --target " + std::to_string(pid) + confinement();
}

std::string source_of(const std::string& volume_name, const ConfigMapVolume& config_map) {
  for (const YAML::Node& volume : pod_spec()["volumes"]) {
    if (volume["name"].Scalar() != volume_name) {
      continue;
    }
    if (volume["configMap"]) {
      return config_map.path();
    }
    auto path = volume["hostPath"]["path"].as<std::string>();
    if (volume["hostPath"]["type"].Scalar() == "DirectoryOrCreate") {
      fs::create_directories(path);
    }
    return path;
  }
  throw std::runtime_error("the DaemonSet has no volume " + volume_name);
}

std::string prepare_container(const ConfigMapVolume& config_map) {
  const YAML::Node spec = pod_spec();
  const YAML::Node container = spec["containers"][0];
  std::ostringstream script;
  script << kMountImage;
  for (const YAML::Node& mount : container["volumeMounts"]) {
    script << "mount --mkdir --bind " << (mount["readOnly"].as<bool>(false) ? "-o ro " : "")
           << source_of(mount["name"].Scalar(), config_map) << " $root"
           << mount["mountPath"].Scalar() << '\n';
  }
  script << "for path in / /run /sys; do mount -o remount,bind,ro $root$path; done\n"
         << "echo $pid >" << kPodPidFile << '\n'
         << "exec chroot $root" << confinement() << as_command(container["command"]) << '\n';
  write_file("/run/pod-start", script.str());
  remove_tree(kPodPidFile);
  return std::string("unshare --pid --mount --fork --kill-child ") +
         (spec["hostNetwork"].as<bool>(false) ? "" : "--net ") + "sh /run/pod-start";
}

}  // namespace

ConfigMapVolume::ConfigMapVolume(const Data& data) {
  update(data);
}

ConfigMapVolume::~ConfigMapVolume() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void ConfigMapVolume::update(const Data& data) {
  swap_data(data);
  adjust_links();
}

void ConfigMapVolume::swap_data(const Data& data) {
  const fs::path top = path_;
  const std::string version = version_name(++version_);
  fs::create_directories(top / version);
  for (const auto& [key, text] : data) {
    write_file(top / version / key, text);
  }
  fs::create_symlink(version, top / "..data_tmp");
  fs::rename(top / "..data_tmp", top / "..data");
}

void ConfigMapVolume::adjust_links() const {
  const fs::path top = path_;
  for (const std::string& key : list_directory(top / "..data")) {
    if (!fs::is_symlink(top / key)) {
      fs::create_symlink(fs::path("..data") / key, top / key);
    }
  }
  for (const std::string& name : list_directory(top)) {
    if (!fs::exists(top / name)) {
      fs::remove(top / name);
    }
  }
  fs::remove_all(top / version_name(version_ - 1));
}

ConfigMapVolume::Data shipped_config_map() {
  return {{"profile.yaml", read_file(kManifests + "profile.yaml")}};
}

Pod::Pod(const ConfigMapVolume& config_map) : runtime_(prepare_container(config_map)) {
  if (!eventually([] { return exists(kPodPidFile) && !read_file(kPodPidFile).empty(); })) {
    throw std::runtime_error("the container was not set up:\n" + log());
  }
  pid_ = std::stoi(read_file(kPodPidFile));
}

// The next test must not meet this daemon's lock.
Pod::~Pod() {
  EXPECT_TRUE(pid_ == 0 || kill(pid_, 0) == 0) << "the container has died";
  if (pid_ != 0 && kill(pid_, SIGKILL) == 0) {
    eventually([this] { return kill(pid_, 0) != 0; });
  }
}

bool Pod::is_asleep() const {
  return read_file("/proc/" + std::to_string(pid_) + "/stat").find(") S ") != std::string::npos;
}

Outcome Pod::exec(const std::string& command) const {
  return run(entering(pid_) + command);
}

Outcome Pod::readiness_probe() const {
  const YAML::Node probe = pod_spec()["containers"][0]["readinessProbe"]["exec"]["command"];
  // A word of it may have spaces, which only a shell keeps together.
  write_file("/run/pod-probe", "exec " + entering(pid_) + as_command(probe) + '\n');
  return run("sh /run/pod-probe");
}

Outcome Pod::terminate() {
  checked(kill(pid_, SIGTERM), "kill");
  if (!eventually([this] { return kill(pid_, 0) != 0; })) {
    throw std::runtime_error("the container outlives SIGTERM:\n" + log());
  }
  pid_ = 0;
  return runtime_.wait();
}

}  // namespace lab
