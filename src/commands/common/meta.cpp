#include "rdma_qos/commands/common/meta.hpp"

#include <sys/utsname.h>

#include <filesystem>

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/print.hpp"
#include "rdma_qos/reconcile/daemon_status.hpp"

namespace rdma_qos {
namespace {

bool is_daemons_file(const std::string& path, const DaemonStatus& daemon) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored) == daemon.profile_path ||
         std::filesystem::equivalent(path, daemon.profile_path, ignored);
}

}  // namespace

std::string json_with_meta(Json document, const std::string& profile_path,
                           const std::string& digest, int indent) {
  utsname host{};
  ::uname(&host);
  const std::optional<DaemonStatus> daemon = read_daemon_status(kRunDirectory);
  const bool has_profile = !profile_path.empty() || !digest.empty();
  document["meta"] = {{"hostname", std::string(std::data(host.nodename))},
                      {"version", RDMA_QOS_VERSION},
                      {"profile_path", text_or_null(profile_path)},
                      {"profile_digest", text_or_null(digest)},
                      {"profile_in_force",
                       daemon && has_profile ? Json(daemon->profile_digest == digest) : Json()}};
  return json_text(document, indent);
}

std::string profile_document(const LoadedProfile& loaded, const std::string& profile_path) {
  return json_with_meta(profile_as_json(loaded), profile_path,
                        loaded.profile ? digest_of(*loaded.profile) : "");
}

std::string note_on_profile_in_force(const std::string& profile_path, const std::string& digest) {
  const std::optional<DaemonStatus> daemon = read_daemon_status(kRunDirectory);
  if (!daemon || profile_path.empty() || daemon->profile_digest == digest) {
    return "";
  }
  if (digest.empty()) {
    return "The file has errors. This shows the profile that the daemon holds.";
  }
  return is_daemons_file(profile_path, *daemon)
             ? "The daemon holds other values than the file: systemctl reload rdma-qosd"
             : "The daemon holds other values, from " + daemon->profile_path;
}

std::optional<Profile> profile_in_force(const std::string& profile_path) {
  const std::optional<DaemonStatus> daemon = read_daemon_status(kRunDirectory);
  return daemon && is_daemons_file(profile_path, *daemon)
             ? parse_profile(daemon->profile_yaml, profile_path, dcqcn_tables()).profile
             : std::nullopt;
}

}  // namespace rdma_qos
