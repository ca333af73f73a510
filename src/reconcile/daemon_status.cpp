#include "rdma_qos/reconcile/daemon_status.hpp"

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/model/json.hpp"
#include "rdma_qos/reconcile/locks.hpp"

namespace rdma_qos {

constexpr const char* kStatusFile = "/daemon.status";

bool publish(const DaemonStatus& status, const std::string& directory) {
  const Json document{{"version", kStoredFormat},
                      {"profile_path", status.profile_path},
                      {"profile_digest", status.profile_digest},
                      {"profile", status.profile_yaml},
                      {"reloaded_ns", stored_time(status.reloaded)}};
  const std::string path = directory + kStatusFile;
  const std::string text = json_text(document, -1);
  const bool is_written = read_file(path).value_or("") == text || replace_file(path, text);
  if (!is_written) {
    withdraw_daemon_status(directory);
  }
  return is_written;
}

void withdraw_daemon_status(const std::string& directory) {
  ::unlink((directory + kStatusFile).c_str());
}

std::optional<DaemonStatus> read_daemon_status(const std::string& directory) {
  const Result<std::string> text = read_file(directory + kStatusFile);
  if (!text || !DaemonLock::seems_taken(directory)) {
    return std::nullopt;
  }
  return parse_stored(
             *text,
             [](const Json& document) {
               return std::optional(DaemonStatus{
                   document.at("profile_path"), document.at("profile_digest"),
                   document.at("profile"),
                   Time(std::chrono::nanoseconds(document.at("reloaded_ns").get<std::int64_t>()))});
             })
      .value_or(std::nullopt);
}

}  // namespace rdma_qos
