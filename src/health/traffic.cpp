#include "health/checks.hpp"

namespace rdma_qos {
namespace {

/// So few come from one peer's reboot, and say nothing about a rate.
constexpr double kIncidentalEvents = 10;
/// From here on a port that sends pause is taken to be stalled.
constexpr double kStalledPercent = 50;
/// Less than this is no job's traffic.
constexpr double kLeastBytes = 100e6;
/// A sound link has up to 1e-12 after FEC.
constexpr double kWorstBitErrorRate = 1e-10;
constexpr double kWindowSeconds = 60;

std::string one_in(double events, double packets) {
  return packets >= 2 * events ? fmt::format("1 in {:.0f} packets", packets / events)
                               : fmt::format("{:.0f} in {:.0f} packets", events, packets);
}

class TrafficJudge {
 public:
  TrafficJudge(const Tally& tally, const TrafficContext& port) : tally_(tally), port_(port) {}

  Outcomes judge() {
    using enum Count;
    judge_physical_errors();
    judge_priority(kRdmaBytesSent, kLosslessBytesSent, kBytesSent);
    judge_priority(kRdmaBytesReceived, kLosslessBytesReceived, kBytesReceived);
    if (port_.has_flow_control) {
      judge_discards();
      judge_storms();
      judge_pauses(HealthCheck::kPauseRx, kPausedMicrosecondsReceived, kPausesReceived);
      judge_pauses(HealthCheck::kPauseTx, kPausedMicrosecondsSent, kPausesSent);
      judge_ecn();
    }
    judge_loss(kOutOfSequence, kRdmaPacketsReceived, "out of sequence");
    judge_loss(kRetransmissions, kRdmaPacketsSent, "sent again");
    const bool is_uncounted =
        tally_[kRdmaBytesReceived] > kLeastBytes && tally_[kRdmaRequests] == 0.0;
    if ((port_.has_hidden_vfs || is_uncounted) && !has_found(HealthCheck::kLoss)) {
      outcomes_.erase(HealthCheck::kLoss);
    }
    return outcomes_;
  }

 private:
  using Level = HealthLevel;

  /// Of several outcomes of one check, the first of the worst stays. `size` orders those of one
  /// check in time.
  void note(HealthCheck check, Level level, Fault fault, std::string reason, double size = 0) {
    HealthFinding& outcome = outcomes_.try_emplace(check, HealthFinding{check}).first->second;
    if (level > outcome.level) {
      outcome = {check, level, fault, reason};
      outcome.episode = {tally_.end - tally_.length, tally_.end, std::move(reason), size};
    }
  }

  bool has_found(HealthCheck check) const {
    return outcomes_.contains(check) && outcomes_.at(check).level != Level::kOk;
  }

  static Level warn_if(bool is_bad) { return is_bad ? Level::kWarn : Level::kOk; }

  bool is_beyond_limit(double events, double packets) const {
    return events > kIncidentalEvents &&
           events > packets * limits_.max_loss.value_or(HealthLimits::kMaxLoss);
  }

  void judge_physical_errors() {
    if (const std::optional<double> errors = tally_[Count::kPhysicalErrors]) {
      const std::optional<double> frames = tally_[Count::kFramesReceived];
      const double uncorrected = tally_[Count::kUncorrectedErrors].value_or(0);
      const double bits = static_cast<double>(port_.speed.kilobits_per_second) * 1e3 *
                          std::max(tally_.seconds(), kWindowSeconds);
      const bool is_bad = (frames && is_beyond_limit(*errors - uncorrected, *frames)) ||
                          (bits > 0 && uncorrected > bits * kWorstBitErrorRate);
      note(HealthCheck::kPhysicalErrors, is_bad ? Level::kFail : warn_if(*errors > 0), Fault::kNode,
           fmt::format("{:.0f} physical errors in {:.0f} s", *errors, tally_.seconds()),
           *errors / tally_.seconds());
    }
  }

  void judge_discards() {
    const std::optional<double> lossless = tally_[Count::kLosslessDiscards];
    const std::optional<double> all = tally_[Count::kAllDiscards];
    const std::optional<double> gaps = tally_[Count::kOutOfSequence];
    if (lossless) {
      note(HealthCheck::kDiscards, warn_if(*lossless > 0), Fault::kUnknown,
           fmt::format("{:.0f} discards on a lossless priority in {:.0f} s", *lossless,
                       tally_.seconds()),
           *lossless / tally_.seconds());
    } else if (all && (*all == 0 || gaps)) {
      // The count of a whole port includes TCP's, which are normal.
      note(
          HealthCheck::kDiscards, warn_if(*all > 0 && gaps > 0), Fault::kUnknown,
          fmt::format("{:.0f} discards in {:.0f} s, and RDMA lost packets", *all, tally_.seconds()),
          *all / tally_.seconds());
    }
  }

  void judge_storms() {
    if (const std::optional<double> errors = tally_[Count::kStormErrors]) {
      note(HealthCheck::kPauseStorm,
           *errors > 0 ? Level::kFail : warn_if(tally_[Count::kStormWarnings] > 0), Fault::kNode,
           *errors > 0 ? "pause storm, so the NIC stopped sending pause"
                       : "it sent pause for most of its storm timeout",
           *errors);
    }
  }

  void judge_pauses(HealthCheck check, Count microseconds, Count frames) {
    const bool is_ours = check == HealthCheck::kPauseTx;
    const Fault fault = is_ours ? Fault::kNode : Fault::kFabric;
    const char* const what = is_ours ? "pauses the switch" : "paused by the switch";
    const double limit = limits_.max_paused.value_or(HealthLimits::kMaxPausedPercent);
    const auto percent_of = [&](double seconds) {
      return std::min(100 * seconds / tally_.seconds(), 100.0);
    };
    if (const std::optional<double> time = tally_[microseconds]) {
      const double percent = percent_of(*time / 1e6);
      note(check,
           is_ours && percent > limit && percent >= kStalledPercent ? Level::kFail
                                                                    : warn_if(percent > limit),
           fault, fmt::format("{} {:.0f}% of the time", what, percent), percent);
    } else if (tally_[frames] && port_.speed != Rate{}) {
      // Frames give only an upper bound, and a busy port can reach that with short pauses.
      constexpr double kLongestPauseBits = 65535.0 * 512;
      const double most = percent_of(tally_[frames].value() * kLongestPauseBits / 1e3 /
                                     static_cast<double>(port_.speed.kilobits_per_second));
      if (most <= limit || most >= kStalledPercent) {
        note(check, warn_if(most > limit), fault,
             fmt::format("{} up to {:.0f}% of the time", what, most), most);
      }
    }
  }

  void judge_ecn() {
    const auto ecn = port_.member.desired.get<PrioritySwitches>(Setting::kEcnRp);
    const std::optional<double> marks = tally_[Count::kEcnMarks];
    if (marks && outcomes_.contains(HealthCheck::kPauseRx) && !(ecn && ecn->on.empty())) {
      note(HealthCheck::kEcn,
           warn_if(has_found(HealthCheck::kPauseRx) && *marks == 0 &&
                   tally_[Count::kCnpsReceived].value_or(0) == 0),
           Fault::kFabric, "congestion with no ECN mark and no CNP");
    }
  }

  void judge_loss(Count count, Count total, std::string_view what) {
    const std::optional<double> events = tally_[count];
    const std::optional<double> packets = tally_[total];
    if (events && packets) {
      const bool may_be_ours = has_found(HealthCheck::kPhysicalErrors) ||
                               has_found(HealthCheck::kDiscards) ||
                               has_found(HealthCheck::kWrongPriority);
      note(HealthCheck::kLoss, warn_if(is_beyond_limit(*events, *packets)),
           may_be_ours ? Fault::kUnknown : Fault::kFabric,
           fmt::format("loss: {} {}", one_in(*events, *packets), what),
           *events / std::max(*packets, 1.0));
    }
  }

  void judge_priority(Count rdma_count, Count inside_count, Count all_count) {
    const std::optional<double> rdma = tally_[rdma_count];
    const std::optional<double> inside = tally_[inside_count];
    const std::optional<double> all = tally_[all_count];
    if (rdma && inside && all) {
      const bool is_ours = rdma_count == Count::kRdmaBytesSent;
      // RDMA's count includes what never reached this wire: loopback, and a LAG's other port.
      note(
          HealthCheck::kWrongPriority,
          warn_if(*rdma > kLeastBytes && *inside < *rdma / 2 && *all - *inside >= *rdma / 2),
          is_ours ? Fault::kNode : Fault::kFabric,
          fmt::format("most RDMA traffic {} outside its priority", is_ours ? "leaves" : "arrives"));
    }
  }

  const Tally& tally_;
  const TrafficContext& port_;
  const HealthLimits& limits_ = port_.member.health;
  Outcomes outcomes_;
};

}  // namespace

Outcomes judge_traffic(const Window& window, const TrafficContext& port, const Outcomes& before) {
  const Tally total = window.total();
  Outcomes outcomes = TrafficJudge(total, port).judge();
  const auto level_in = [](const Outcomes& some, HealthCheck check) {
    return some.contains(check) ? some.at(check).level : HealthLevel::kOk;
  };
  // A link that trains has a burst of errors, so only those that come again fail it.
  constexpr HealthCheck kErrors = HealthCheck::kPhysicalErrors;
  const auto with_errors = std::ranges::count_if(
      window.tallies(), [](const Tally& part) { return part[Count::kPhysicalErrors] > 0.0; });
  const bool recurs =
      with_errors > 1 || (window.tallies().size() == 1 && total.seconds() > kWindowSeconds / 2 &&
                          level_in(before, kErrors) != HealthLevel::kOk);
  if (level_in(outcomes, kErrors) == HealthLevel::kFail && !recurs) {
    outcomes[kErrors].level = HealthLevel::kWarn;
  }
  std::map<HealthCheck, Episode> episodes;
  for (const Tally& part : window.tallies()) {
    for (auto [check, finding] : TrafficJudge(part, port).judge()) {
      if (finding.level != HealthLevel::kOk) {
        episodes[check] =
            episodes.contains(check) ? joined(episodes[check], finding.episode) : finding.episode;
      }
      finding.level = std::min(finding.level, level_in(before, check));
      if (finding.level > level_in(outcomes, check)) {
        outcomes[check] = finding;
      }
    }
  }
  for (auto& [check, finding] : outcomes) {
    finding.episode = episodes.contains(check) ? episodes[check] : finding.episode;
  }
  return outcomes;
}

}  // namespace rdma_qos
