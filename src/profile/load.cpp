#include "rdma_qos/profile/load.hpp"

#include "profile/profile_reader.hpp"
#include "rdma_qos/profile/drop_ins.hpp"
#include "rdma_qos/profile/source_file.hpp"

namespace rdma_qos {
namespace {

using profile_detail::ProfileReader;

bool add_file(const std::string& path, std::string_view what, ProfileReader& reader) {
  // One byte more than the limit shows that the file is over it.
  const Result<std::string> bytes =
      profile_detail::read_source_file(path, ProfileReader::kMostBytes + 1, what);
  if (!bytes) {
    reader.add_error(path, bytes.error().message);
    return false;
  }
  reader.add(path, *bytes);
  return true;
}

std::vector<std::string> add_drop_ins(const std::string& directory, ProfileReader& reader) {
  const Result<std::vector<std::string>> paths = list_drop_ins(directory);
  if (!paths) {
    reader.add_error(directory, paths.error().message);
    return {};
  }
  std::vector<std::string> added;
  for (const std::string& path : *paths) {
    if (!reader.has_given_up() && add_file(path, "the drop-in", reader)) {
      added.push_back(path);
    }
  }
  return added;
}

}  // namespace

LoadedProfile parse_profile(std::string_view text, const std::string& file) {
  ProfileReader reader;
  reader.add(file, text);
  return std::move(reader).finish();
}

LoadedProfile load_profile(const std::string& path) {
  ProfileReader reader;
  std::vector<std::string> drop_ins;
  if (add_file(path, "the profile", reader)) {
    drop_ins = add_drop_ins(drop_in_directory(path), reader);
  }
  LoadedProfile loaded = std::move(reader).finish();
  loaded.drop_ins = std::move(drop_ins);
  return loaded;
}

}  // namespace rdma_qos
