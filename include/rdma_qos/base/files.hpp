#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

Result<std::string> read_file(const std::string& path);
/// An attribute that holds one decimal or 0x number. An empty read is EIO, never zero.
Result<std::uint64_t> read_number(const std::string& path);
/// Writes an existing attribute in one call, which is where the kernel gives its answer.
/// `last_check` runs between opening and writing, and can call the write off.
Result<> write_attribute(const std::string& path, std::string_view text,
                         const std::function<Result<>()>& last_check);
/// Creates or replaces a world-readable file, so that no reader ever sees half of it.
Result<> replace_file(const std::string& path, std::string_view text);

bool path_exists(const std::string& path);
/// Sorted; empty if the directory cannot be read.
std::vector<std::string> list_directory(const std::string& path);
/// The absolute path without symbolic links; empty if there is nothing there.
std::string resolve_path(const std::string& path);
/// The same in one system call, for a link in sysfs whose own directory has no link in its path.
std::string follow_sysfs_link(const std::string& path);

std::string base_name(const std::string& path);
std::string directory_name(const std::string& path);

}  // namespace rdma_qos
