#include <climits>

#include "profile/keys.hpp"
#include "profile/readers.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos::profile_detail {
namespace {

std::optional<unsigned> read_version(const Field& field) {
  const std::optional<std::uint64_t> version = parse_unsigned(field.text);
  if (version != 1U) {
    field.reject("1", version > 1U ? "this profile needs a newer rdma-qosd" : "");
  }
  return 1;
}

std::optional<Mode> read_mode(const Field& field) {
  const auto word = read_keyword(field, {"enforce", "observe"}, "enforce or observe");
  return word == "enforce" ? Mode::kEnforce : Mode::kObserve;
}

std::optional<std::chrono::milliseconds> read_check_interval(const Field& field) {
  return read_duration(field, std::chrono::seconds(1), std::chrono::hours(1));
}

std::optional<std::string> read_metrics_file(const Field& field) {
  const std::string& path = field.text;
  if (!path.starts_with('/') || path.ends_with('/') || path.size() >= PATH_MAX ||
      printable(path) != path) {
    field.reject("the absolute path of a file, such as /var/lib/rdma-qosd/rdma-qos.prom");
  } else if (!path.ends_with(".prom")) {
    field.warning("node exporter reads only files whose names end in .prom");
  }
  return path;
}

}  // namespace

const std::vector<Key<Profile>>& top_level_keys() {
  static const std::vector<Key<Profile>> kKeys{
      key_with_default("version", &Profile::version, read_version, 1),
      key_with_default("mode", &Profile::mode, read_mode, "enforce",
                       [](Mode mode) { return mode == Mode::kEnforce ? "enforce" : "observe"; }),
      key_with_default("check_interval", &Profile::check_interval, read_check_interval,
                       duration_text(kDefaultCheckInterval), duration_text),
      key_with_default(
          "tcp_ecn", &Profile::tcp_ecn,
          [](const Field& field) { return read_switch(field, "true or false"); }, false),
      key_with_default("metrics_file", &Profile::metrics_file, read_metrics_file, "none"),
  };
  return kKeys;
}

}  // namespace rdma_qos::profile_detail
