#include "daemon/profile_source.hpp"

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {

std::optional<Profile> ProfileSource::load_file() {
  const LoadedProfile loaded = load_profile(path_, dcqcn_tables());
  for (const Diagnostic& diagnostic : loaded.diagnostics) {
    log_message(diagnostic.severity, to_string(diagnostic));
  }
  was_rejected_ = !loaded.profile;
  if (loaded.profile) {
    const std::string drop_ins =
        loaded.drop_ins.empty() ? "" : " and " + count_of(loaded.drop_ins.size(), "drop-in");
    log_entry({Severity::kInfo,
               fmt::format("loaded {}{}: {}{}", path_, drop_ins,
                           count_of(loaded.profile->groups.size(), "group"),
                           loaded.profile->mode == Mode::kObserve ? ", observing only" : ""),
               message_id::kProfileLoaded});
    keep_as_last_good(*loaded.profile);
  }
  return loaded.profile;
}

std::optional<Profile> ProfileSource::last_good() const {
  const Result<std::string> text = read_file(last_good_path_);
  return text ? parse_profile(*text, last_good_path_, dcqcn_tables()).profile : std::nullopt;
}

void ProfileSource::keep_as_last_good(const Profile& profile) const {
  // A file that was cut to nothing is valid too.
  if (last_good_path_.empty() || profile.groups.empty()) {
    return;
  }
  const std::string text = profile_as_short_yaml(profile);
  const Result<> kept = read_file(last_good_path_).value_or("") == text
                            ? Result<>()
                            : replace_file(last_good_path_, text, true);
  if (!kept) {
    log_message(Severity::kWarning,
                "this profile cannot be kept as the last good one: " + kept.error().message);
  }
}

void ProfileSource::log_rejection(std::string_view consequence) const {
  log_entry({Severity::kError, fmt::format("rejected {}; {}", path_, consequence),
             message_id::kProfileRejected});
}

std::optional<Profile> ProfileSource::load_at_start() {
  std::optional<Profile> profile = load_file();
  if (!profile) {
    profile = last_good();
    log_rejection(profile ? "running on the last good profile, " + last_good_path_
                          : "nothing was written");
  } else if (profile->groups.empty() && last_good()) {
    log_entry(
        {Severity::kWarning,
         fmt::format("{} has no group, so no port is managed; the last profile with one is {}",
                     path_, last_good_path_),
         message_id::kUnmanaged});
  }
  return profile;
}

std::optional<Profile> ProfileSource::reload() {
  std::optional<Profile> profile = load_file();
  if (!profile) {
    log_rejection("the last good profile stays in force");
  }
  return profile;
}

}  // namespace rdma_qos
