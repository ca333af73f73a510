#include <algorithm>
#include <cctype>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "commands/import/variables.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos::import_detail {
namespace {

using profile_detail::in_quotes;

/// Only the older script, with its two groups, reads these.
const std::vector<std::string> kTwoGroupNames{
    "ALL_RDMA_NICS",    "GPU_NIC_LIST",         "STORAGE_NIC_LIST", "STORAGE_RDMA_PRIORITY",
    "STORAGE_RDMA_QOS", "STORAGE_CNP_PRIORITY", "STORAGE_CNP_QOS"};

const std::vector<std::string>& spiderpool_names() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names = kTwoGroupNames;
    names.insert(names.end(), {"GPU_RDMA_PRIORITY", "GPU_RDMA_QOS", "GPU_CNP_PRIORITY",
                               "GPU_CNP_QOS", "GPU_NIC_QOS"});
    return names;
  }();
  return kNames;
}

bool has_any_of(const Variables& variables, const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [&](const auto& name) { return variables.contains(name); });
}

bool is_interface_name(std::string_view word) {
  constexpr std::size_t kLongestName = 15;
  return word.size() <= kLongestName && !word.starts_with('.') && !word.starts_with('-') &&
         std::ranges::all_of(word, [](unsigned char character) {
           return std::isalnum(character) != 0 || character == '_' || character == '.' ||
                  character == '-';
         });
}

class Translation {
 public:
  Translation(const Variables& variables, profile_detail::Diagnostics& diagnostics)
      : variables_(variables), diagnostics_(diagnostics) {}

  Profile profile() {
    for (const auto& [name, variable] : variables_) {
      check(name, variable);
    }
    if (diagnostics_.error_count() > 0) {
      return {};
    }
    if (has_any_of(variables_, kTwoGroupNames)) {
      return {.tcp_ecn = true, .groups = listed_groups()};
    }
    return {.tcp_ecn = true, .groups = {group("gpu", "GPU_", {{Selector::Kind::kAll, ""}})}};
  }

 private:
  /// To the script, empty is the same as unset.
  std::string_view text_of(const std::string& name) const {
    const auto found = variables_.find(name);
    return found == variables_.end() ? "" : trim(found->second.value);
  }

  Position position_of(const std::string& name) const {
    const auto found = variables_.find(name);
    return found == variables_.end() ? Position{} : found->second.position;
  }

  void reject(const std::string& name, std::string_view allowed, std::string_view found,
              std::string_view hint = "") {
    if (profile_detail::has_curly_quote(found)) {
      hint = "replace the curly quotes with straight ones";
    }
    diagnostics_.error(position_of(name),
                       fmt::format("{}: expected {}, found {}{}{}", name, allowed, in_quotes(found),
                                   hint.empty() ? "" : "; ", hint));
  }

  void check(const std::string& name, const Variable& variable) {
    if (!contains(spiderpool_names(), name)) {
      warn_if_mistyped(name, variable);
    } else if (!variable.doubt.empty()) {
      diagnostics_.error(
          variable.position,
          fmt::format("{} cannot be known without running the script: {}. Write its "
                      "value out, or import the installed /usr/local/bin/rdma_qos.sh",
                      name, variable.doubt));
    } else if (!variable.assumed_unset.empty()) {
      diagnostics_.warning(
          variable.position,
          fmt::format("{} is taken as {}, which holds unless the script was started with {} set",
                      name, in_quotes(variable.value), variable.assumed_unset));
    }
  }

  void warn_if_mistyped(const std::string& name, const Variable& variable) {
    constexpr std::size_t kLongestSlip = 32;
    std::string capitals = name.substr(0, kLongestSlip);
    std::ranges::transform(capitals, capitals.begin(), [](unsigned char letter) {
      return static_cast<char>(std::toupper(letter));
    });
    if (!capitals.starts_with("GPU_") && !capitals.starts_with("STORAGE_")) {
      return;
    }
    if (const std::optional<std::string> meant = closest_match(capitals, spiderpool_names())) {
      diagnostics_.warning(
          variable.position,
          fmt::format("rdma-qos.sh ignores {}, and so does the import; did you mean {}?",
                      in_quotes(name), *meant));
    }
  }

  /// Two digits at most, since the script's arithmetic takes 040 for 32.
  std::optional<std::uint64_t> number_of(const std::string& name) const {
    return text_of(name).size() <= 2 ? parse_unsigned(text_of(name)) : std::nullopt;
  }

  std::optional<Priority> priority(const std::string& name, Priority when_empty) {
    if (text_of(name).empty()) {
      return when_empty;
    }
    const std::optional<Priority> result =
        Priority::from(number_of(name).value_or(Priority::kCount));
    if (!result) {
      reject(name, "a priority from 0 to 7", text_of(name));
    }
    return result;
  }

  /// The script leaves the NIC's DSCP map as it is, and so refuses a DSCP of another priority.
  Marking marking(const std::string& priority_name, const std::string& dscp_name, Priority usual) {
    const std::optional<Priority> given = priority(priority_name, usual);
    if (!given) {
      return {};
    }
    const Dscp first = default_dscp(*given);
    const std::optional<Dscp> dscp = text_of(dscp_name).empty()
                                         ? first
                                         : Dscp::from(number_of(dscp_name).value_or(Dscp::kCount));
    if (!dscp || default_priority(*dscp) != *given) {
      reject(
          dscp_name, fmt::format("a DSCP from {} to {}", first.value(), first.value() + 7),
          text_of(dscp_name),
          fmt::format("rdma-qos.sh takes no other while {} is {}", priority_name, given->value()));
    }
    return {.priority = given, .dscp = dscp};
  }

  /// The installer fills GPU_CNP_QOS from GPU_NIC_QOS, whatever it held. The script that it
  /// installs, which alone has RUN_ONCE, reads the result.
  std::string gpu_cnp_dscp_name() {
    const bool is_installed = variables_.contains("RUN_ONCE");
    const std::string_view documented = text_of("GPU_CNP_QOS");
    const std::string_view effective = text_of("GPU_NIC_QOS");
    if (!is_installed && !documented.empty() && documented != effective) {
      diagnostics_.warning(
          position_of("GPU_CNP_QOS"),
          effective.empty()
              ? "GPU_CNP_QOS is imported, but the installer reads GPU_NIC_QOS in its place, so the "
                "host may have another CNP DSCP; --dry-run shows it"
              : "GPU_CNP_QOS is ignored, since the installer reads GPU_NIC_QOS in its place");
    }
    return is_installed || effective.empty() ? "GPU_CNP_QOS" : "GPU_NIC_QOS";
  }

  Group group(const std::string& name, const std::string& prefix, std::vector<Selector> nics) {
    const std::string rdma_name = prefix + "RDMA_PRIORITY";
    const std::string cnp_name = prefix + "CNP_PRIORITY";
    const Marking rdma = marking(rdma_name, prefix + "RDMA_QOS", Priority(5));
    const Marking cnp =
        marking(cnp_name, prefix == "GPU_" ? gpu_cnp_dscp_name() : prefix + "CNP_QOS", Priority(6));
    if (rdma.priority && rdma.priority == cnp.priority) {
      diagnostics_.error(position_of(text_of(cnp_name).empty() ? rdma_name : cnp_name),
                         fmt::format("{} and {} are both {}, which rdma-qos.sh refuses", rdma_name,
                                     cnp_name, rdma.priority->value()));
    }
    // The script never touches global pause, and turning it off would bounce the link.
    return {.name = name,
            .nics = std::move(nics),
            .rdma = {rdma},
            .cnp = {cnp},
            .settings = {{Setting::kGlobalPause, kKeep}}};
  }

  std::vector<Selector> nics_in(const std::string& name) {
    std::vector<Selector> nics;
    std::set<std::string> seen;
    for (const std::string& word : split(text_of(name), ", \t\r\n")) {
      if (!is_interface_name(word)) {
        reject(name, "interface names between spaces or commas, or all", word);
        break;
      }
      const Selector nic = selector_for(word);
      if (!seen.insert(nic.text).second) {
        continue;
      }
      if (!listed_.insert(nic.text).second) {
        diagnostics_.error(
            position_of(name),
            fmt::format(
                "{} is in both GPU_NIC_LIST and STORAGE_NIC_LIST; a NIC can be in only one group",
                in_quotes(word)));
      }
      nics.push_back(nic);
    }
    return nics;
  }

  std::vector<Group> listed_groups() {
    const std::string_view all = text_of("ALL_RDMA_NICS");
    if (!all.empty() && all != "true" && all != "false") {
      reject("ALL_RDMA_NICS", "true or false", all);
    }
    std::vector<Group> groups;
    const auto add = [&](const std::string& name, const std::string& prefix,
                         std::vector<Selector> nics) {
      if (!nics.empty()) {
        groups.push_back(group(name, prefix, std::move(nics)));
        // Only today's script writes to VFs.
        groups.back().vfs_inherit = false;
      }
    };
    if (all == "true") {
      add("gpu", "GPU_", {{Selector::Kind::kAll, ""}});
    } else {
      add("gpu", "GPU_", nics_in("GPU_NIC_LIST"));
      add("storage", "STORAGE_", nics_in("STORAGE_NIC_LIST"));
    }
    if (groups.empty() && diagnostics_.error_count() == 0) {
      diagnostics_.error({},
                         "GPU_NIC_LIST and STORAGE_NIC_LIST are both empty; give one of them "
                         "interface names, or all");
    }
    return groups;
  }

  const Variables& variables_;
  profile_detail::Diagnostics& diagnostics_;
  /// The NICs of the lists read so far.
  std::set<std::string> listed_;
};

}  // namespace

bool has_spiderpool_variable(const Variables& variables) {
  return has_any_of(variables, spiderpool_names());
}

Profile spiderpool_profile(const Variables& variables, profile_detail::Diagnostics& diagnostics) {
  return Translation(variables, diagnostics).profile();
}

}  // namespace rdma_qos::import_detail
