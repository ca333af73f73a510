#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "support/process.hpp"

namespace lab {

// A line "level check subject: seen" for each finding of --doctor --json whose check starts so.
inline std::string finding_lines(const Outcome& doctor, const std::string& prefix) {
  const nlohmann::json document = nlohmann::json::parse(doctor.out);
  std::string lines;
  for (const nlohmann::json& finding : document.at("findings")) {
    const auto text = [&](const char* key) {
      return finding.at(key).is_null() ? "" : finding.at(key).get<std::string>();
    };
    if (text("check").starts_with(prefix)) {
      lines += text("level") + " " + text("check") + " " + text("subject") + ": " + text("seen");
      lines += '\n';
    }
  }
  return lines;
}

}  // namespace lab
