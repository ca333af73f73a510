#pragma once

#include <sys/types.h>

#include <map>
#include <string>

#include "support/process.hpp"

namespace lab {

// A ConfigMap's volume, which is updated in kubelet's steps.
class ConfigMapVolume {
 public:
  using Data = std::map<std::string, std::string>;

  explicit ConfigMapVolume(const Data& data);
  ConfigMapVolume(const ConfigMapVolume&) = delete;
  ConfigMapVolume& operator=(const ConfigMapVolume&) = delete;
  ~ConfigMapVolume();

  const std::string& path() const { return path_; }
  void update(const Data& data);

  // The two halves of an update.
  void swap_data(const Data& data);
  void adjust_links() const;

 private:
  std::string path_ = "/run/config-map";
  int version_ = 0;
};

// The data of the ConfigMap that the installed manifests make.
ConfigMapVolume::Data shipped_config_map();

// The container of the installed DaemonSet, set up as a runtime would: PID and mount namespaces, a
// read-only root, /sys and /proc/sys, and the manifest's command, volumes and capabilities.
// The guest's own files stand in for the image.
class Pod {
 public:
  explicit Pod(const ConfigMapVolume& config_map);
  Pod(const Pod&) = delete;
  Pod& operator=(const Pod&) = delete;
  ~Pod();

  // goes_quiet() knows only the unit's daemon, and so misses this one's work between two commands.
  bool is_asleep() const;
  std::string log() const { return runtime_.text_so_far(); }
  Outcome exec(const std::string& command) const;
  Outcome readiness_probe() const;
  Outcome terminate();

 private:
  Process runtime_;
  pid_t pid_ = 0;
};

}  // namespace lab
