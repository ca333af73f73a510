#include <charconv>

#include "profile/keys.hpp"
#include "profile/readers.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos::profile_detail {
namespace {

std::set<HealthCheck> read_check_names(const Field& field) {
  const std::vector<std::string> names = transformed(
      all_up_to<HealthCheck::kDaemon>(), [](auto check) { return std::string(name_of(check)); });
  std::set<HealthCheck> checks;
  for_each_word(field, [&](const Field& word) {
    if (const std::optional<std::string> name = read_keyword(word, names, join(names, ", "))) {
      checks.insert(named<HealthCheck::kDaemon>(*name));
    }
  });
  return checks;
}

std::optional<double> read_fraction(const Field& field) {
  const std::string_view text = trim(field.text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const std::string_view unit = trim(std::string_view(end, text.end()));
  number /= unit == "%" ? 100 : 1;
  if (error == std::errc() && (unit.empty() || unit == "%") && number >= 0 && number <= 1) {
    return number;
  }
  field.reject("a fraction from 0 to 1", "write it like 0.0001, 1e-4 or 0.01%");
  return std::nullopt;
}

void read_health(const Field& field, Group& group) {
  HealthLimits& limits = group.health.emplace();
  if (!expect_map(field, "a map such as {ignore: [speed]}")) {
    return;
  }
  for (const auto& [key, value] :
       known_entries(field, {"ignore", "max_loss", "max_paused", "speed"})) {
    if (key.text == "ignore") {
      limits.ignore = read_check_names(value);
    } else if (key.text == "max_loss") {
      limits.max_loss = read_fraction(value);
    } else if (key.text == "max_paused") {
      limits.max_paused = read_share(value);
    } else {
      limits.speed = read_rate(value);
    }
  }
}

/// What `limits` says, over `defaults`.
Json show_health(const HealthLimits& limits, Json defaults) {
  if (!limits.ignore.empty()) {
    defaults["ignore"] = transformed(limits.ignore, [](auto check) { return name_of(check); });
  }
  if (limits.max_loss) {
    defaults["max_loss"] = *limits.max_loss;
  }
  if (limits.max_paused) {
    defaults["max_paused"] = *limits.max_paused;
  }
  if (limits.speed) {
    defaults["speed"] = to_string(*limits.speed);
  }
  return defaults;
}

}  // namespace

Key<Group> health_key() {
  return {"health", read_health,
          [](const Group& group) {
            return group.health ? show_health(*group.health, Json::object()) : Json();
          },
          [](const Group& group) {
            return show_health(group.health.value_or(HealthLimits{}),
                               {{"ignore", Json::array()},
                                {"max_loss", HealthLimits::kMaxLoss},
                                {"max_paused", HealthLimits::kMaxPausedPercent},
                                {"speed", "the fastest port's"}});
          }};
}

}  // namespace rdma_qos::profile_detail
