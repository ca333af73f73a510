#include <unistd.h>

#include <cerrno>

#include <nlohmann/json.hpp>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/reconcile/originals.hpp"

namespace rdma_qos {
namespace {

constexpr std::string_view kOriginalsSuffix = ".original.json";
constexpr int kOriginalsVersion = 1;

}  // namespace

std::string OriginalsStore::file_of(const std::string& id) const {
  return directory_ + "/" + id + std::string(kOriginalsSuffix);
}

Result<Originals> OriginalsStore::load(const std::string& id) const {
  if (const auto found = unsaved_.find(id); found != unsaved_.end()) {
    return found->second;
  }
  const Result<std::string> text = read_file(file_of(id));
  if (!text) {
    return text.failed_with(ENOENT) ? Result<Originals>() : text.error();
  }
  try {
    return nlohmann::json::parse(*text).at("values").get<Originals>();
  } catch (const nlohmann::json::exception&) {
    return Error{EINVAL, file_of(id) + " is damaged"};
  }
}

void OriginalsStore::add(const std::string& id, const Originals& found) {
  const Result<Originals> known = load(id);
  if (!known) {
    // What is found now may be our own earlier work, so it must not take a damaged file's place.
    error_ = known.error().message;
    return;
  }
  Originals all = *known;
  all.insert(found.begin(), found.end());
  if (all == *known && !unsaved_.contains(id)) {
    return;
  }
  const nlohmann::json document{{"version", kOriginalsVersion}, {"values", all}};
  if (const Result<> saved = replace_file(file_of(id), document.dump() + "\n"); saved) {
    unsaved_.erase(id);
    error_.clear();
  } else {
    unsaved_[id] = all;
    error_ = saved.error().message;
  }
}

Result<> OriginalsStore::forget(const std::string& id) {
  unsaved_.erase(id);
  if (::unlink(file_of(id).c_str()) < 0 && errno != ENOENT) {
    return system_error(errno, "remove " + file_of(id));
  }
  return {};
}

std::vector<std::string> OriginalsStore::ids() const {
  std::vector<std::string> ids;
  for (const std::string& name : list_directory(directory_)) {
    if (name.ends_with(kOriginalsSuffix)) {
      ids.push_back(name.substr(0, name.size() - kOriginalsSuffix.size()));
    }
  }
  return ids;
}

}  // namespace rdma_qos
