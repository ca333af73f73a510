#include "daemon/metrics_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/metrics.hpp"

namespace rdma_qos {
namespace {

bool is_temporary_path(const std::string& path) {
  return path.starts_with("/tmp/") || path.starts_with("/var/tmp/");
}

bool is_home_path(const std::string& path) {
  return path.starts_with("/home/") || path.starts_with("/root/") || path.starts_with("/run/user/");
}

/// There a write succeeds, and no exporter sees it.
bool is_in_private_tmp(const std::string& path) {
  std::ifstream mounts("/proc/self/mountinfo");
  for (std::string line; is_temporary_path(path) && std::getline(mounts, line);) {
    if (line.find("/systemd-private-") != std::string::npos &&
        line.find("/tmp /tmp ") != std::string::npos) {
      return true;
    }
  }
  return false;
}

std::string as_unit_file_word(const std::string& text) {
  const std::string word = escaped(escaped(text, "%", "%"), "\"\\", "\\");
  return text.find_first_of(" '\"\\") == std::string::npos ? word : '"' + word + '"';
}

std::string drop_in_advice(const std::string& path) {
  const std::string directory = std::filesystem::path(path).parent_path();
  return fmt::format(
      "create /etc/systemd/system/rdma-qosd.service.d/metrics.conf with the lines [Service] and "
      "{}{}ReadWritePaths={} and then run: systemctl daemon-reload && systemctl restart rdma-qosd",
      is_temporary_path(path) ? "PrivateTmp=no and " : "",
      is_home_path(path) ? "ProtectHome=read-only and " : "", as_unit_file_word("-" + directory));
}

std::string advice_on_metrics_error(const std::string& path, const Error& error) {
  if (error.code == ENOENT) {
    return "; make the directory, and to let the unit write there, " + drop_in_advice(path);
  }
  if (error.code == EROFS || error.code == EACCES) {
    return "; unless the disk is at fault, the unit's sandbox is: " + drop_in_advice(path);
  }
  return "";
}

/// The daemon is root, so a slip in the profile must not cost a device node or someone's file.
Result<> check_metrics_target(const std::string& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) < 0) {
    return {};
  }
  if (!S_ISREG(status.st_mode)) {
    return Error{EEXIST, path + ": it is not a regular file, so it is left alone"};
  }
  if (path.ends_with(".prom") || status.st_size == 0) {
    return {};
  }
  std::string start(kMetricsSignature.size(), '\0');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  if (start != kMetricsSignature) {
    return Error{EEXIST, path + ": it holds something else, so it is left alone"};
  }
  return {};
}

}  // namespace

void MetricsFile::move_to(const std::optional<std::string>& path) {
  if (path.value_or("") == path_) {
    return;
  }
  if (!written_.empty()) {
    ::unlink(path_.c_str());
  }
  path_ = path.value_or("");
  written_.clear();
  is_failing_ = false;
  if (is_in_private_tmp(path_)) {
    log_message(Severity::kError,
                fmt::format("no exporter can see the metrics in {}, because the unit has temporary "
                            "directories of its own; choose another, or {}",
                            path_, drop_in_advice(path_)));
  }
}

void MetricsFile::write(const std::string& text) {
  if (text == written_) {
    return;
  }
  Result<> result = check_metrics_target(path_);
  if (result) {
    result = replace_file(path_, text);
  }
  if (result && is_failing_) {
    log_message(Severity::kInfo, "metrics are written to " + path_ + " again");
  } else if (!result && !is_failing_) {
    log_message(Severity::kError,
                "cannot write metrics, but repairs go on: " + result.error().message +
                    advice_on_metrics_error(path_, result.error()));
  }
  is_failing_ = !result;
  written_ = result ? text : written_;
}

}  // namespace rdma_qos
