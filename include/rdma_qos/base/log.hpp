#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rdma_qos {

/// The numbers are syslog's.
enum class Severity { kError = 3, kWarning = 4, kNotice = 5, kInfo = 6, kDebug = 7 };

/// Each is explained in the journal catalog, and is fixed for life.
namespace message_id {
inline constexpr std::string_view kWriting = "c1f0a8e5b7d34c629e3a5d7f40b2916e";
inline constexpr std::string_view kCaution = "9d4be2a7613f4f0c8b5e27c9a0d6f318";
inline constexpr std::string_view kUnmanaged = "2e7a90c4d58b4b17a6f3c1e8b94d0752";
inline constexpr std::string_view kChanged = "57cbb79003144159b9a8cf8f7d497767";
inline constexpr std::string_view kFailed = "51ca52ad619246e8957d43ad50549d19";
inline constexpr std::string_view kContested = "080361dde8a74fab9e1fed1a9140aa3c";
inline constexpr std::string_view kNotInSync = "840ac42795094d7bbcddc8e3193e57ea";
inline constexpr std::string_view kRecovered = "a8166c7c487d4e658d067ab370f66084";
inline constexpr std::string_view kProfileLoaded = "7495739dd553427f8e0848638e6f924c";
inline constexpr std::string_view kProfileRejected = "35bbc60771d44a7b8d546b2974781b40";
inline constexpr std::string_view kFindingBegan = "6b3d81f4c07e4a59b2d6e90a1f7c4835";
inline constexpr std::string_view kFindingEnded = "d84a27c95e1b4f06a3c8714be0592d6f";
}  // namespace message_id

struct LogEntry {
  Severity severity = Severity::kInfo;
  std::string message;
  std::string_view id;
  /// Those with an empty value are left out.
  std::vector<std::pair<std::string_view, std::string>> fields;
};

/// Sends plain messages to standard error: under the program's name for a command, and for the
/// daemon with their severity, or to the journal if that is where its standard error leads.
void start_command_log(Severity least);
void start_daemon_log(Severity least);

void log_message(Severity severity, std::string_view message);
/// With its fields where the daemon logs to the journal, and else as a plain message.
void log_entry(const LogEntry& entry);
void send_to_journal(const LogEntry& entry);

}  // namespace rdma_qos
