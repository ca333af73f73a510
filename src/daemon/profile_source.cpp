#include "daemon/profile_source.hpp"

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {

std::optional<Profile> ProfileSource::load_file(const std::optional<Profile>& before) {
  files_ = read_profile_files(path_);
  const LoadedProfile loaded = parse_profile(files_, dcqcn_tables());
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    log_message(diagnostic.severity, to_string(diagnostic));
  }
  was_rejected_ = !loaded.profile;
  if (loaded.profile) {
    digest_ = digest_of(*loaded.profile);
    const std::string drop_ins =
        loaded.drop_ins.empty() ? "" : " and " + count_of(loaded.drop_ins.size(), "drop-in");
    log_entry(
        {Severity::kInfo,
         fmt::format("loaded {}{}: {}{}, digest {}{}", path_, drop_ins,
                     count_of(loaded.profile->groups.size(), "group"),
                     loaded.profile->mode == Mode::kObserve ? ", observing only" : "", digest_,
                     before ? ". Changed: " + edits_between(*before, *loaded.profile) : ""),
         message_id::kProfileLoaded});
    last_good_.replace(*loaded.profile);
  }
  return loaded.profile;
}

void ProfileSource::log_rejection(std::string_view consequence) const {
  log_entry({Severity::kError, fmt::format("rejected {}; {}", path_, consequence),
             message_id::kProfileRejected});
}

std::optional<Profile> ProfileSource::load_at_start() {
  last_good_.record_as_before_boot();
  const std::optional<Profile> last_good = last_good_.load();
  std::optional<Profile> profile = load_file(last_good);
  if (!profile) {
    profile = last_good;
    if (profile) {
      // An earlier release's copy becomes one that can be used as the profile.
      last_good_.replace(*profile);
      digest_ = digest_of(*profile);
    }
    log_rejection(profile ? "running on the last good profile, " + last_good_.path()
                          : "nothing was written");
  } else if (profile->groups.empty()) {
    log_entry({Severity::kWarning, path_ + " has no group, so no port is managed",
               message_id::kUnmanaged});
  }
  return profile;
}

std::optional<Profile> ProfileSource::reload(const Profile& in_force) {
  std::optional<Profile> profile = load_file(in_force);
  if (!profile) {
    log_rejection("the last good profile stays in force");
  }
  return profile;
}

}  // namespace rdma_qos
