#include "daemon/status_keeper.hpp"

#include <systemd/sd-daemon.h>

#include <filesystem>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {

StatusKeeper::StatusKeeper(std::string directory, const std::string& profile_path)
    : directory_(std::move(directory)), status_{std::filesystem::absolute(profile_path)} {}

void StatusKeeper::note_profile(const Profile& profile) {
  status_.profile_digest = digest_of(profile);
  status_.profile_yaml = profile_as_short_yaml(profile);
  publish();
}

void StatusKeeper::note_line(const std::string& line) {
  if (std::exchange(line_, line) != line) {
    sd_notify(0, ("STATUS=" + printable(line)).c_str());
  }
}

void StatusKeeper::begin_reload(Time now) {
  reload_began_ = now;
  // Before the first READY=1, systemd is still waiting for the start.
  if (std::exchange(is_ready_, false)) {
    const auto microseconds = now.time_since_epoch() / std::chrono::microseconds(1);
    sd_notify(0, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", microseconds).c_str());
  }
}

void StatusKeeper::note_ready() {
  is_ready_ = true;
  sd_notify(0, "READY=1");
  status_.reloaded = reload_began_;
  publish();
}

}  // namespace rdma_qos
